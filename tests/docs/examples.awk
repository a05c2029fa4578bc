# Turns the ```csharp blocks of Markdown files into one C# file, with a namespace for each block. A block may mix using
# directives, types, methods and statements. They are told apart by how their first line starts, and each is put where
# C# allows it. #line makes errors point into the Markdown.

function kind_of(line) {
    if (line ~ /^using (static )?[A-Za-z0-9_.]+;/) return "usings"
    if (line ~ /^([a-z]+ )*(class|struct|record|interface|enum) /) return "types"
    if (line ~ /^(\[|(public|internal|private|static) )/) return "methods"
    return "statements"
}

function write_block(    page) {
    page = FILENAME
    gsub(/[^A-Za-z0-9]/, "_", page)
    printf "namespace Example%d\n{\n%s%s", ++blocks, part["usings"], part["types"]
    printf "class %s\n{\n%sstatic async Task Run()\n{\n%s}\n}\n}\n", page, part["methods"], part["statements"]
}

{ sub(/\r$/, "") }
/^ *```csharp$/ { inside = 1; indent = index($0, "`"); kind = ""; depth = 0; split("", part); next }
!inside { next }
/^ *```$/ { inside = 0; write_block(); next }

{
    line = code = substr($0, indent)
    gsub(/"([^"\\]|\\.)*"|'([^'\\]|\\.)'| *\/\/.*/, "", code)
    if (code == "" && kind == "") next
    # Attributes on a line of their own wait for what they stand on.
    numbered = waiting "#line " FNR " \"" root "/" FILENAME "\"\n" line "\n"
    waiting = kind == "" && code ~ /^\[.*\]$/ ? numbered : ""
    if (waiting != "") next

    if (kind == "") kind = kind_of(line)
    part[kind] = part[kind] numbered
    depth += gsub(/[{(]/, "&", code) - gsub(/[})]/, "&", code)
    if (depth == 0 && code ~ /[;}]$/) kind = ""
}
