"""What Linear gives back for the Markdown that it was sent: that text parsed as a document, and written out again."""

import re

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

PARSER = MarkdownIt("commonmark").enable("table")
LINKED = re.compile(r"(https?://[^\s<>()]*[^\s<>().,]|\b\w+\.md\b|\bENG-\d+\b)")


def through_the_editor(markdown, line_break="\n"):
    """`line_break` is what a break inside a paragraph or a heading comes back as."""
    return Writer(line_break).blocks(SyntaxTreeNode(PARSER.parse(markdown)))


class Writer:
    def __init__(self, line_break):
        self.line_break = line_break

    def blocks(self, parent):
        return "\n\n".join(filter(None, map(self.block, parent.children)))

    def block(self, node):
        match node.type:
            case "heading":
                return f"{'#' * int(node.tag[1])} {self.inline(node)}"
            case "fence" | "code_block":
                code = node.content.rstrip("\n")
                fence = "````" if "```" in code else "```"
                return f"{fence}{node.info}\n{code}\n{fence}"
            case "hr":
                return "---"
            case "html_block":
                return escaped(re.sub(r"(?s)<!--.*?-->", "", node.content).strip())
            case "bullet_list" | "ordered_list":
                return "\n".join("* " + self.blocks(item).replace("\n", "\n  ") for item in node.children)
            case "blockquote":
                return "> " + self.blocks(node).replace("\n", "\n> ")
            case "table":
                return self.table(node)
        return self.inline(node)

    def table(self, node):
        rows = []
        for section in node.children:
            for row in section.children:
                rows.append([self.inline(cell).replace("|", "\\|") for cell in row.children])
        rows.insert(1, ["--"] * len(rows[0]))
        return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)

    def inline(self, node):
        inner = "".join(map(self.inline, node.children))
        match node.type:
            case "text":
                return escaped(node.content) if node.parent.type == "link" else linked(node.content)
            case "softbreak" | "hardbreak":
                return self.line_break
            case "code_inline":
                return f"`{node.content}`"
            case "html_inline":
                return "" if node.content.startswith("<!--") else escaped(node.content)
            case "strong":
                return f"**{inner}**"
            case "em":
                return f"*{inner}*"
            case "link":
                return f"[{inner}](<{node.attrs['href']}>)"
        return inner


def escaped(text):
    return re.sub(r"([\\*_~\[\]<])", r"\\\1", text)


def linked(text):
    pieces = LINKED.split(text)
    pieces[::2] = map(escaped, pieces[::2])
    pieces[1::2] = map(link_to, pieces[1::2])
    return "".join(pieces)


def link_to(word):
    if word.startswith("ENG-"):
        return f"[{word}](https://linear.app/acme/issue/{word}/a-title)"
    address = word if "://" in word else f"http://{word}"
    return f"[{escaped(word)}](<{address}>)"
