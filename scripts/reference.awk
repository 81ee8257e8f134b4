# Usage: awk -v folder=DIR -v version=V -f reference.awk HEADER...
# Turns the public headers into man pages. The start of NAME.h becomes yoke-NAME.3 (yoke.3 for
# yoke.h), and each "---- Title ----" section a page of its own. Each function's name is a link to
# its page.

function escaped(line) {
    gsub(/\\/, "\\e", line)
    gsub(/-/, "\\-", line)
    return line ~ /^[.']/ ? "\\&" line : line
}

function finish_page(    file, i) {
    if (page == "")
        return
    end_code()
    file = folder "/" page ".3"
    printf ".TH %s 3 \"\" \"yoke %s\"\n.nh\n.ad l\n.SH NAME\n%s", toupper(page), version, page >file
    for (i = 1; i <= function_count; i++)
        printf ", %s", functions[i] >file
    printf " \\- %s\n.SH SYNOPSIS\n.B #include <yoke/%s.h>\n", escaped(title), header >file
    printf ".SH DESCRIPTION\n%s.SH SEE ALSO\n.BR yoke (3)\n", body >file
    close(file)
    for (i = 1; i <= function_count; i++) {
        file = folder "/" functions[i] ".3"
        print ".so man3/" page ".3" >file
        close(file)
    }
    if (page != "yoke")
        contents = contents ".br\n.BR " page " (3)\n"
}

function start_page(name, its_title) {
    finish_page()
    page = name
    title = its_title
    body = ""
    function_count = 0
}

function end_code() {
    if (in_code)
        body = body ".EE\n.RE\n"
    in_code = 0
}

function add_code(line) {
    if (!in_code && line == "")
        return
    if (!in_code)
        body = body ".RS 4\n.PP\n.EX\n"
    in_code = 1
    body = body escaped(line) "\n"
}

# Lines that a comment indents are tables or examples, and keep their layout.
function add_comment(line,    starts_paragraph) {
    sub(/^(\/\*| \*\/| \*) ?/, "", line)
    sub(/ *\*\/$/, "", line)
    if (line ~ /^  /) {
        add_code(line)
    } else {
        starts_paragraph = in_code || starts_comment || line == ""
        end_code()
        if (starts_paragraph)
            body = body ".PP\n"
        if (line != "")
            body = body escaped(line) "\n"
    }
}

FNR == 1 {
    name = FILENAME
    sub(/.*\//, "", name)
    sub(/\.h$/, "", name)
    stem = name == "yoke" ? "yoke" : "yoke-" name
    start_page(stem, "the C interface in yoke/" name ".h")
    header = name
}

/^\/\* ---- / {
    section = $0
    sub(/^\/\* ---- /, "", section)
    sub(/ ----.*/, "", section)
    name = tolower(section)
    sub(/,.*/, "", name)
    sub(/^the /, "", name)
    gsub(/[^a-z]+/, "-", name)
    start_page(stem "-" name, section)
    in_comment = $0 !~ /\*\/$/
    next
}

in_comment || /^\/\*/ {
    starts_comment = !in_comment
    in_comment = $0 !~ /\*\/$/
    if ($0 !~ /clang-format|NOLINT/)
        add_comment($0)
    next
}

/^#(if|else|endif|include)|^#define YOKE_[A-Z]*_H$|^extern "C" \{$/ || ($0 == "}" && previous ~ /__cplusplus/) {
    previous = $0
    next
}

{
    previous = $0
    if (sub(/^YOKE_API /, "") && match($0, /yoke_[a-z0-9_]*\(/))
        functions[++function_count] = substr($0, RSTART, RLENGTH - 1)
    else if ($0 ~ /^          / && in_prototype)
        $0 = substr($0, 10)
    in_prototype = (previous ~ /^YOKE_API/ || in_prototype) && $0 !~ /;/
    add_code($0)
}

END {
    finish_page()
    printf "%s", contents >>(folder "/yoke.3")
}
