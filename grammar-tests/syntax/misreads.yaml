# Where tree-sitter-bash, shown the real text of a valid command, differs from the lexer.
#
# Each entry is a regular expression for the text that causes it. A test fails if the two differ on
# a grammar test that no entry matches, or if an entry matches none that they differ on. Before you
# add one, run the command in bash to see which of the two is right.

# It reports an error, and the lexer is the only reader.
rejects:
  - '\$\{[ \t|]'                       # ${ a; }
  - '\(\(\w+\)'                        # ((a); b) is two subshells
  - '\$\(\(.*\$\(.*\)\d'               # $((1+$(a)0))
  - '\$\{\w+:\$'                       # ${x:$i:1}
  - '\$\{\w+:-\\\$'                    # ${x:-\$(a)}
  - '\w\$[.|)]'                        # a `$` that stands for itself
  - '\$\\\n'                           # a continuation after `$`
  - '\\$'                              # a backslash at the very end
  - '\$''[^'']*\\\\'''                 # $'a\\'
  - '(^|export )\w+[%#]|\d#'           # a%b, 1#
  - '^\{\S*(,|\.\.)'                   # braces that make a program's name
  - '[@!]\('                           # extended globs
  - '<>|>&- |\{\w+\}>'                 # rarer redirects
  - '^\w+=\S* ?\d?>'                   # an assignment with a redirect
  - '\[ (\\\(|"\$\w+" \w|\w+\s*[;\n])' # it takes `[` for syntax
  - ' == .*; \}'                       # it takes `==` for syntax
  - '\bin \?'                          # some patterns of a `case`
  - '^\d+\(\)'                         # a function named by a number
  - '\(\) (case|while) '               # a function whose body has no braces
  - '\bfor \w+ (do|in [^;]*; \{)'      # for i do …, for i in a; { …; }
  - '(\bfi|\]\]|[)}]) (done|then|fi|do|\})' # a keyword straight after a compound command

# It finds no error, yet misses a command.
misses:
  - '\|.*\|.*\n'                       # the line after a pipeline of three stages
  - '\n\\\w'                           # a line that starts with a backslash
  - '[\w$]\\\n'                        # a continuation inside a token
  - '\\[\t\r]|[\x0b\x0c]'              # control characters that it takes for blanks
  - '\$\{\s'                           # ${ a }; b; }
  - '\$\{\w+[#%,/]'                    # a substitution in a pattern
  - '\$\{\w+:-<\('                     # ${x:-<(a)}
  - '\$\(\(.* #'                       # it takes `#` in arithmetic for a comment
  - '\$\{\w+:-\$\(\(.*\$\('            # a substitution in arithmetic in an operand
  - '\$''[^'']*\\\\'''                 # $'a\\'
  - '\[ [^\]]*\|'                      # it takes `[` for syntax
  - ' (==|=~)\s'                       # it takes these for syntax
  - '^(0<|\d>&\d >)'                   # some redirects before the name
  - '^_='                              # an assignment to `_`
  - '^\w+=(\S*\\|\$ |"\$\w+"/\$)'      # an assignment whose end it misplaces

# It finds a command that the lexer doesn't, which is then checked too.
adds:
  - '\$(\\\n)?\{(\\\n)? '              # it ends `${ a }; b; }` at the first brace, as bash 5.2 does
