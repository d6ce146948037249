// GCC's headers, and the attributes in which the first pass leaves its findings for the second.
#pragma once

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <initializer_list>
#include <map>
#include <optional>
#include <sstream>
#include <utility>
#include <vector>

#include "rules/countdown.h"
#include "rules/policy.h"

// GCC's headers come last, since they forbid parts of the standard library, and in this order.
// clang-format off
#include <gcc-plugin.h>
#include <plugin-version.h>
#include <tree.h>
#include <stringpool.h>
#include <attribs.h>
#include <basic-block.h>
#include <cfganal.h>
#include <cfghooks.h>
#include <cgraph.h>
#include <context.h>
#include <diagnostic-core.h>
#include <file-prefix-map.h>
#include <fold-const.h>
#include <gimple.h>
#include <gimple-iterator.h>
#include <gimple-walk.h>
#include <ssa.h>
#include <tree-cfg.h>
#include <tree-inline.h>
#include <tree-into-ssa.h>
#include <tree-pass.h>
#include <tree-eh.h>
#include <target.h>
#include <rtl.h>
#include <memmodel.h>
#include <emit-rtl.h>
// clang-format on

namespace tickprof::plugin {

using rules::Verdict;

// The space keeps these apart from any attribute that source code can spell.
constexpr const char* kOnlyInRamMark = "tickprof left out for being in RAM";
constexpr const char* kVerdictMark = "tickprof verdict";
constexpr const char* kTriggerMark = "tickprof trigger";
constexpr const char* kMinSizeMark = "tickprof min size";
constexpr const char* kCountByCallsMark = "tickprof count by calls";
constexpr const char* kCallSitesMark = "tickprof call sites";
constexpr const char* kNoCallSitesMark = "tickprof no call sites";

inline std::string symbol_of(tree decl) {
  const char* name = IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl));
  return *name == '*' ? &name[1] : name;  // the star marks a name given with asm("...")
}

inline void set_mark(tree decl, const char* mark, tree value) {
  DECL_ATTRIBUTES(decl) =
      tree_cons(get_identifier(mark), build_tree_list(NULL_TREE, value), DECL_ATTRIBUTES(decl));
}

inline tree get_mark(tree decl, const char* mark) {
  tree attribute = lookup_attribute(mark, DECL_ATTRIBUTES(decl));
  return attribute != NULL_TREE ? TREE_VALUE(TREE_VALUE(attribute)) : NULL_TREE;
}

inline void set_number(tree decl, const char* mark, unsigned number) {
  set_mark(decl, mark, build_int_cst(unsigned_type_node, number));
}

inline unsigned get_number(tree decl, const char* mark, unsigned otherwise) {
  tree number = get_mark(decl, mark);
  return number != NULL_TREE ? tree_to_uhwi(number) : otherwise;
}

inline void add_attribute(tree decl, const char* name) {
  DECL_ATTRIBUTES(decl) = tree_cons(get_identifier(name), NULL_TREE, DECL_ATTRIBUTES(decl));
}

/// A constructor's clones get their attributes from the constructor as written.
inline bool has_attribute(tree decl, const char* name) {
  return lookup_attribute(name, DECL_ATTRIBUTES(decl)) != NULL_TREE ||
         lookup_attribute(name, DECL_ATTRIBUTES(DECL_ORIGIN(decl))) != NULL_TREE;
}

template <typename Visit>
inline void for_each_statement(function* fun, Visit visit) {
  basic_block block = nullptr;
  FOR_EACH_BB_FN(block, fun) {
    for (auto at = gsi_start_bb(block); !gsi_end_p(at); gsi_next(&at)) visit(gsi_stmt(at));
  }
}

}  // namespace tickprof::plugin
