# What the compiler's own flags can do of the rules, as in cmake/WithoutPlugin.cmake. It reads the
# default rules, then the user's. Before those files come the project's folder and either
#   source FILE      to print "excluded" if that file is, or
#   lists DEMANGLER  to print GCC's lists of substrings, and warn where the flags fall short.

function holds(file, signs,    line, found) {
  while (!found && (getline line <file) > 0) found = line ~ signs
  close(file)
  return found
}

function fits(glob, path) {
  gsub(/[.+^$()|]/, "\\\\&", glob)
  gsub(/\?/, "[^/]", glob)
  gsub(/\*/, "[^/]*", glob)
  return glob ~ absolute ? (path ~ absolute ? "" : project) path "/" ~ "^" glob "/" : "/" below(path) "/" ~ "/" glob "/"
}

function below(path) {
  return index(path, project) == 1 ? substr(path, length(project) + 1) : path
}

function warn(problem, rules) {
  if (rules == "") return
  print "warning: tickprof: without the plugin, " problem ": " substr(rules, 3) \
        ". TICKPROF_NO_INSTRUMENT on a function is exact." >"/dev/stderr"
}

BEGIN {
  RS = "\r\n?|\n"
  project = ARGV[1] "/"
  if (ARGV[2] == "source") source = ARGV[3]
  else demangler = ARGV[3]
  gsub(/\\/, "/", source)
  ARGV[1] = ARGV[2] = ARGV[3] = ""
  absolute = "^([A-Za-z]:)?/"
  headers["include/tickprof/"]
}

{
  sub(/^\357\273\277/, ""); sub(/(^|[ \t])#.*/, ""); gsub(/^[ \t]+|[ \t]+$/, ""); gsub(/\\/, "/")
  if ($0 !~ /^[^:]*::/) sub(/[Ff][Ii][Ll][Ee]:[ \t]*(\.+\/|\*\*\/)*/, "file:")
  sub(/\/(\*\*)?$/, "")
  own = NR == FNR ? "" : ", " $0
}

/^$|"/ { next }

/^\+?file:[^:]/ && !/\*\*/ {
  split(substr($0, index($0, ":") + 1), parts, " containing:")
  if (source != "" && fits(parts[1], source) && (parts[2] == "" || holds(source, parts[2]))) {
    excluded = !/^\+/
  }
  path = parts[1] (parts[1] ~ /\.h[a-z]*$/ ? "" : "/")
  if (/^\+/) {
    for (each in headers) if (index(path, each)) delete headers[each]
  } else if (!index(project, path) && parts[2] == "" && path !~ /[*?[,]|\.c[a-z]*\/$/) {
    headers[path]
  }
  next
}

compiler == "gcc" && /^\*?[A-Za-z_][A-Za-z0-9_:.]*(\*|\([^:]*)?$/ {
  sub(/^\*/, ""); sub(/[.*(].*/, "")
  if (/^_Z/ && source == "") {
    command = demangler " --no-params " $0
    command | getline
    close(command)
  }
  gsub(/\(anonymous namespace\)::/, ""); gsub(/,/, "\\,")
  functions = functions "," $0
  inexact = inexact own
  next
}

{ ignored = ignored own }

END {
  if (source != "") {
    if (excluded) print "excluded"
    exit
  }
  warn("these rules are ignored", ignored)
  warn("GCC also leaves out whatever merely contains one of these names", inexact)
  if (compiler != "gcc") exit
  for (each in headers) files = files "," each
  print "'-finstrument-functions-exclude-file-list=" substr(files, 2) "'"
  print "'-finstrument-functions-exclude-function-list=" substr(functions, 2) "'"
}
