"""The README and the docs, taken apart into their code and their links."""

import re
import shlex
from string import Template

from markdown_it import MarkdownIt

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
_PLACEHOLDERS = {"FLAGS": [], "K": ["1"]}


def tokens(page, kind):
    blocks = MarkdownIt("js-default").parse(page.read_text("utf-8"))
    return [t for block in blocks for t in (block, *(block.children or ())) if t.type == kind]


def blocks(page, language):
    return [token.content for token in tokens(page, "fence") if token.info == language]


def commands(page):
    """The words of each command in the shell blocks, and of each row of FLAGS that they take."""
    variables, found = {}, []
    for line in "".join(blocks(page, "sh")).replace("\\\n", "").splitlines():
        for part in line.split("&&"):
            words = shlex.split(part, comments=True)
            while words and re.match(r"[A-Z_]+=", words[0]):
                variables.update([words.pop(0).split("=", 1)])
            found += [words] if words else []
    rows = [t.content for t in tokens(page, "code_inline") if re.match(r"\$|--preset ", t.content)]
    for words in [words for words in found if "FLAGS" in words]:
        found += [[*words, *shlex.split(Template(row).substitute(variables))] for row in rows]
    return [[new for word in words for new in _PLACEHOLDERS.get(word, [word])] for words in found]


def arguments(words):
    """What a command passes to fsct; None if it runs something else."""
    if words[:3] == ["python", "-m", "export"]:
        return words[2:]
    return words[words.index("fsct") + 1 :] if "fsct" in words else None


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}
