// Holds the regular expressions of decoder/renode/platform_text.py to a second reading of the same
// text, letter by letter. CPython runs them here in place of Renode's IronPython.

#include <Python.h>

#include <algorithm>
#include <cassert>
#include <cctype>
#include <optional>
#include <string>
#include <vector>

#include "parsers.h"

namespace tickprof::fuzz {
namespace {

/// Each file that it uses becomes `copy`. Nothing for a refusal.
std::optional<std::string> filter(const std::string& text) {
  static PyObject* const kOffline = [] {
    Py_InitializeEx(0);
    PyObject* const names = PyDict_New();
    return PyRun_String(
        "lambda text: __import__('platform_text').offline(text, '/a b', lambda name: 'copy')",
        Py_eval_input, names, names);
  }();
  PyObject* const given = PyUnicode_DecodeLatin1(text.data(), std::ssize(text), nullptr);
  PyObject* const made = PyObject_CallOneArg(kOffline, given);
  Py_DECREF(given);
  if (made == nullptr) {
    const bool is_refusal = std::string_view(PyExceptionClass_Name(PyErr_Occurred())) == "Download";
    is_refusal ? PyErr_Clear() : PyErr_Print();
    assert(is_refusal);
    return std::nullopt;
  }
  Py_ssize_t size = 0;
  const char* const letters = PyUnicode_AsUTF8AndSize(made, &size);
  std::string result(letters, size);
  Py_DECREF(made);
  return result;
}

/// To the end of `text` if the string that starts it is never closed.
std::size_t string_size(std::string_view text, std::string_view quote) {
  std::size_t at = quote.size();
  while (at < text.size() && !text.substr(at).starts_with(quote)) at += text[at] == '\\' ? 2 : 1;
  return std::min(at + quote.size(), text.size());
}

/// Words, strings and signs, without comments and blanks.
std::vector<std::string_view> tokens_of(std::string_view text) {
  const auto is_letter = [](char each) { return std::isalnum(each) != 0 || each == '_'; };
  std::vector<std::string_view> tokens;
  for (std::size_t at = 0, size = 0; at < text.size(); at += size) {
    const std::string_view rest = text.substr(at);
    const bool follows_token = !tokens.empty() && tokens.back().end() == rest.begin();
    if (rest.starts_with("/*")) {
      size = std::min(rest.find("*/", 2), rest.size()) + 2;
    } else if (rest.starts_with("//") && !follows_token) {
      size = std::min(rest.find('\n'), rest.size());
    } else if (rest.starts_with('"') || rest.starts_with("'''")) {
      size = string_size(rest, rest[0] == '"' ? "\"" : "'''");
      tokens.push_back(rest.substr(0, size));
    } else {
      size = std::max<std::size_t>(std::ranges::find_if_not(rest, is_letter) - rest.begin(), 1);
      if (rest[0] != ' ' && rest[0] != '\t' && rest[0] != '\n')
        tokens.push_back(rest.substr(0, size));
    }
  }
  return tokens;
}

bool has_address(std::string text) {
  std::ranges::transform(text, text.begin(), [](char each) { return std::tolower(each); });
  for (const std::string opening : {"@", "\"", "'"}) {
    for (const char* scheme : {"http://", "https://", "ftp://"}) {
      if (text.find(opening + scheme) != text.npos) return true;
    }
  }
  return false;
}

}  // namespace

void filter_renode_platform(std::string_view input) {
  std::string text(input);
  for (char& each : text) each = static_cast<char>(each & 0x7F);
  const std::optional<std::string> made = filter(text);
  std::erase(text, '\r');
  const std::vector<std::string_view> before = tokens_of(text);
  std::string bare;
  for (const std::string_view token : before) bare += token;
  if (!made) {
    assert(has_address(bare));
    return;
  }
  assert(!has_address(*made));
  // Renode's errors name lines.
  assert(std::ranges::count(*made, '\n') == std::ranges::count(text, '\n'));

  const std::vector<std::string_view> after = tokens_of(*made);
  for (std::size_t i = 0; i + 2 < after.size(); ++i) {
    // Renode refuses such a string if it runs past its line.
    const std::string_view next = after[i + 1];
    const bool is_name = next.starts_with('"') && next.find('\n') == next.npos;
    assert(after[i] != "using" || !is_name || next == "\"copy\"");
  }
  const auto has = [&](const char* word) { return bare.find(word) != bare.npos; };
  assert(has("using") || has("ApplySVD") || has("$ORIGIN") || after == before);
}

}  // namespace tickprof::fuzz
