"""Prints what other libraries read in a file, as JSON: [key, value] pairs for a table, and words for a document."""

import csv
import json
import re
import subprocess
import sys
import zipfile
from decimal import Decimal
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import polib
import pypdf


def flatten(value, path=()):
    if not isinstance(value, tuple):
        return [[".".join(path), value]]
    return [pair for key, inner in value if key[0] != "@" for pair in flatten(inner, (*path, key))]


def po(path):
    for entry in polib.pofile(str(path)):
        if not entry.obsolete:
            forms = [[f"{entry.msgid}[{form}]", text] for form, text in entry.msgstr_plural.items()]
            yield from forms or [[entry.msgid, entry.msgstr]]


def with_tags(node):
    def child(inner):
        if inner.tag.endswith("}g"):
            return with_tags(inner)
        attributes = "".join(rf' {name}=\"{value}\"' for name, value in inner.items())
        return f"<{inner.tag}{attributes}>{with_tags(inner)}</{inner.tag}>"

    return (node.text or "") + "".join(child(inner) + (inner.tail or "") for inner in node)


def android_value(node):
    parts = re.split(r'(?<!\\)"', with_tags(node).strip(" \n"))
    text = "".join(part if quoted % 2 else re.sub("[ \n\t]+", " ", part) for quoted, part in enumerate(parts))
    escapes = {"n": "\n", "t": "\t"}
    return re.sub(r"\\(?:u(....)|(.))", lambda m: chr(int(m[1], 16)) if m[1] else escapes.get(m[2], m[2]), text)


def android(path):
    for node in ElementTree.parse(path).getroot():
        if node.tag == "string":
            yield [node.get("name"), android_value(node)]
        for index, item in enumerate(node.findall("item")):
            yield [f"{node.get('name')}[{item.get('quantity', index)}]", android_value(item)]


def xliff(path):
    for unit in ElementTree.parse(path).iterfind(".//{*}trans-unit"):
        yield [unit.get("id"), unit.findtext("{*}target", "")]


def delimited(path):
    with path.open(encoding="utf-8-sig", newline="") as lines:
        for row, cells in enumerate(csv.reader(lines, delimiter=";" if "dkb" in path.name else ","), 1):
            for column, text in enumerate(cells, 1):
                yield [f"{openpyxl.utils.get_column_letter(column)}{row}", text]


def plain(value):
    return format(Decimal(repr(value)), "f") if isinstance(value, float) else str(value)


def workbook(path):
    for sheet in openpyxl.load_workbook(path):
        for cell in (cell for row in sheet for cell in row if cell.value not in (None, "")):
            percent = cell.data_type == "n" and "%" in cell.number_format
            yield [f"{sheet.title}!{cell.coordinate}", f"{cell.value * 100:.15g}%" if percent else plain(cell.value)]


def pdf(path):
    text = subprocess.run(["pdftotext", path, "-"], capture_output=True, check=True, text=True).stdout
    fields = (pypdf.PdfReader(path).get_fields() or {}).items()
    values = {name: re.sub("\r\n?", "\n", it["/V"]) for name, it in fields if it.get("/FT") == "/Tx" and it.get("/V")}
    return {"text": text, "fields": values, "inserted": "", "deleted": ""}


def docx(path):
    found = {"text": "", "fields": {}, "inserted": "", "deleted": ""}

    def walk(node, change):
        name = node.tag.split("}")[1]
        if name in ("t", "delText"):
            for key in filter(None, ("text", change)):
                found[key] += node.text or ""
        found["text"] += " " if name in ("p", "tab", "br") else ""
        changes = {"ins": "inserted", "moveTo": "inserted", "del": "deleted", "moveFrom": "deleted"}
        for inner in node:
            walk(inner, change if change == "deleted" else changes.get(name, change))

    with zipfile.ZipFile(path) as archive:
        for name in archive.namelist():
            if re.fullmatch(r"word/(document|header|footer|footnotes|endnotes|comments)\d*\.xml", name):
                walk(ElementTree.fromstring(archive.read(name)), None)
    return found


def main(path):
    if path.suffix in (".json", ".arb"):
        return flatten(json.loads(path.read_bytes(), object_pairs_hook=tuple))
    if path.suffix in (".pdf", ".docx"):
        return pdf(path) if path.suffix == ".pdf" else docx(path)
    return list({".po": po, ".xml": android, ".xliff": xliff, ".csv": delimited, ".xlsx": workbook}[path.suffix](path))


print(json.dumps(main(Path(sys.argv[1]))))
