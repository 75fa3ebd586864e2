"""Build Word files, and accept or reject their tracked changes, by the standard's rules and in LibreOffice."""

import io
import re
import subprocess
import zipfile

import docx
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls, nsmap, qn
from lxml import etree

from burnish.text.packaged.word import WordFile
from burnish.text.packaged.word.runs import undelete

GIF = b"GIF89a\1\0\1\0\x80\0\0\x30\x70\xc0\0\0\0,\0\0\0\0\1\0\1\0\0\2\2D\1\0;"
STORY = r"word/(?:document|footnotes|endnotes|header|footer)\d*\.xml"
_EARLIER = 'w:author="Ann" w:date="2024-01-02T03:04:05Z"'


def saved(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def plain(*paragraphs):
    document = docx.Document()
    for text in paragraphs:
        document.add_paragraph(text)
    return saved(document)


def run(text, settings=""):
    return f'<w:r><w:rPr>{settings}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def field(instruction, result):
    begin, separate, end = (f'<w:r><w:fldChar w:fldCharType="{step}"/></w:r>' for step in ("begin", "separate", "end"))
    return f"{begin}<w:r><w:instrText>{instruction}</w:instrText></w:r>{separate}{run(result)}{end}"


def add(document, *xml):
    paragraph = document.add_paragraph()
    paragraph._p.extend(parse_xml(f"<w:p {nsdecls('w', 'r')}>{''.join(xml)}</w:p>"))


def report():
    """A document with one of everything, and some typos."""
    document = docx.Document()
    document.add_heading("Delivery report", 1)
    opening = document.add_paragraph("We reci")
    opening.add_run("eve ")
    opening.add_run("parcels").bold = True
    document.add_comment(opening.add_run(" every day. Most leave by noon."), "Is this so?", author="Ann")
    link = document.part.relate_to("https://example.org/", RELATIONSHIP_TYPE.HYPERLINK, is_external=True)
    linked = f'<w:hyperlink r:id="{link}">' + run("the price list", '<w:u w:val="single"/>') + "</w:hyperlink>"
    add(document, run("Fees are in "), linked, run(" for all to see."))
    document.add_heading("Usage", 2)
    note = '<w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:footnoteReference w:id="2"/></w:r>'
    add(document, run("Vans run daily."), note, run(" See page "), field("PAGE", "1"), run(" for routes."))
    document.add_paragraph("Load the van", "List Bullet")
    document.add_paragraph("Lock the door", "List Bullet")
    document.add_heading("Install", 2)
    add(document, run("Unpack it "), run("first", "<w:i/>"), run(", then sign."))
    table = document.add_table(2, 2, "Table Grid")
    for cell, text in zip(table._cells, ("Plan", "Note", "Basic", "A seperate box"), strict=True):
        cell.text = text
    document.add_picture(io.BytesIO(GIF), docx.shared.Cm(2))
    inserted = f'<w:ins w:id="901" {_EARLIER}>{run("quite definately very ")}</w:ins>'
    deleted = f'<w:del w:id="902" {_EARLIER}><w:r><w:delText>hardly </w:delText></w:r></w:del>'
    add(document, run("It is "), inserted, deleted, run("safe."))
    document.add_paragraph("Thank you for reading.")
    notes = f"<w:footnotes {nsdecls('w')}>"
    for number, kind in enumerate(("separator", "continuationSeparator")):
        notes += f'<w:footnote w:type="{kind}" w:id="{number}"><w:p><w:r><w:{kind}/></w:r></w:p></w:footnote>'
    notes += '<w:footnote w:id="2"><w:p><w:r><w:footnoteRef/></w:r>'
    notes += f"{run(' Except on teh holidays.')}</w:p></w:footnote></w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes.encode(), document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    return saved(document)


def contract(*clauses, linked=False):
    """Clauses as (level, text), numbered 1., 1.1 and (a). In a text, {name=2} is a cross-reference to {name}.

    With `linked`, the list is reached through a list style.
    """
    document = docx.Document()
    numbering, forms = (
        document.part.numbering_part.element,
        [("decimal", "%1."), ("decimal", "%1.%2"), ("lowerLetter", "(%3)")],
    )
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{form}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (form, text) in enumerate(forms)
    )
    for number, inner in (90, f'<w:styleLink w:val="Terms"/>{levels}'), (91, '<w:numStyleLink w:val="Terms"/>'):
        numbering.insert(
            0, parse_xml(f'<w:abstractNum {nsdecls("w")} w:abstractNumId="{number}">{inner}</w:abstractNum>')
        )
        numbering.append(
            parse_xml(f'<w:num {nsdecls("w")} w:numId="{number}"><w:abstractNumId w:val="{number}"/></w:num>')
        )
    for level, text in clauses:
        xml = [f'<w:pPr><w:numPr><w:ilvl w:val="{level}"/><w:numId w:val="{90 + linked}"/></w:numPr></w:pPr>']
        for at, part in enumerate(re.split(r"[{}]", text)):
            name, _, shown = part.partition("=")
            bookmark = f'<w:bookmarkStart w:id="1" w:name="{name}"/><w:bookmarkEnd w:id="1"/>'
            xml.append(run(part) if at % 2 == 0 else field(f"REF {name} \\r \\h", shown) if shown else bookmark)
        add(document, *xml)
    return saved(document)


def leaflet():
    """A document with a header, a footer, and a text box with its copy for old readers."""
    document = docx.Document()
    content = f"<w:txbxContent><w:p>{run('A boxed tpyo')}</w:p></w:txbxContent>"
    shape = f'<w:pict><v:shape style="width:99pt;height:40pt"><v:textbox>{content}</v:textbox></v:shape></w:pict>'
    spaces = (
        'xmlns:mc="http://schemas.openxmlformats.org/markup-compatibility/2006" xmlns:v="urn:schemas-microsoft-com:vml"'
    )
    box = f'<mc:Choice Requires="v">{shape}</mc:Choice><mc:Fallback>{shape}</mc:Fallback>'
    add(document, run("Body."), f"<w:r><mc:AlternateContent {spaces}>{box}</mc:AlternateContent></w:r>")
    document.sections[0].header.paragraphs[0].text = "DRAFT"
    document.sections[0].footer.paragraphs[0].text = "We recieve it"
    return saved(document)


def parts(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def zipped(entries):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in entries.items():
            archive.writestr(name, data)
    return stream.getvalue()


def text_of(data):
    return WordFile.read(data).text


def comments(data):
    return [each.text for each in docx.Document(io.BytesIO(data)).comments if each.author == "Burnish"]


def tracked(data, tag):
    """The text of each of Burnish's insertions or deletions."""
    found = [each for root in _stories(data).values() for each in _ours(root, tag)]
    return [text for each in found if (text := "".join(each.itertext()))]


def settled(data, *, accept):
    """The file with Burnish's changes accepted or rejected. Where a mark goes, the next one's settings hold."""
    roots = _stories(data)
    going, staying = ("del", "ins") if accept else ("ins", "del")
    for root in roots.values():
        for change in _ours(root, "pPrChange"):
            settings = change.getparent()
            settings.remove(change)
            if not accept:
                settings[:] = [*change[0], *(each for each in settings if each.tag in (qn("w:rPr"), qn("w:sectPr")))]
        for change in _ours(root, going):
            _remove(change)
        for change in _ours(root, staying):
            undelete(change)
            for child in list(change):
                change.addprevious(child)
            change.getparent().remove(change)
    return zipped(parts(data) | {name: etree.tostring(root) for name, root in roots.items()})


def content(data):
    """Every paragraph's settings, and each character or object with its formatting and what it stands in."""
    return [_content(paragraph) for root in _stories(data).values() for paragraph in root.iter(qn("w:p"))]


def _content(paragraph):
    found = [_shape(each) for each in paragraph.iterfind("w:pPr/*", nsmap) if each.tag != qn("w:rPr") or len(each)]
    for each in paragraph.iter(qn("w:r")):
        around = [(above.tag, above.get(qn("w:author"))) for above in each.iterancestors()]
        look = [_shape(setting) for setting in each.iterfind("w:rPr/*", nsmap)]
        for node in each:
            if node.tag == qn("w:t"):
                found += [(character, look, around) for character in node.text or ""]
            elif node.tag not in (qn("w:rPr"), qn("w:commentReference")):
                found.append((_shape(node), look, around))
    return found


def _shape(element):
    nodes = element.iter(etree.Element)
    return [(each.tag, each.text, {k: v for k, v in each.items() if k != qn("w:id")}) for each in nodes]


def _remove(change):
    parent = change.getparent()
    parent.remove(change)
    if parent.tag == qn("w:rPr"):
        paragraph = parent.getparent().getparent()
        following = next(paragraph.itersiblings(qn("w:p"), qn("w:tbl"), qn("w:sdt")), None)
        if following is not None and following.tag == qn("w:p"):
            at = int(following.find(qn("w:pPr")) is not None)
            following[at:at] = list(paragraph)[1:]
            paragraph.getparent().remove(paragraph)


def _ours(root, tag):
    tags = tag, {"del": "moveFrom", "ins": "moveTo"}.get(tag, tag)
    return [each for each in root.iter(*(qn(f"w:{name}") for name in tags)) if each.get(qn("w:author")) == "Burnish"]


def _stories(data):
    entries = parts(data)
    return {name: etree.fromstring(entries[name]) for name in sorted(entries) if re.fullmatch(STORY, name)}


_MACRO = """<script:module xmlns:script="http://openoffice.org/2000/script" script:name="Module1"
 script:language="StarBasic">
Sub Settle(folder, count, ending)
  On Error Resume Next
  Dim saving(1) As New com.sun.star.beans.PropertyValue
  saving(0).Name = "FilterName"
  saving(0).Value = IIf(ending = "txt", "Text (encoded)", "MS Word 2007 XML")
  saving(1).Name = "FilterOptions"
  saving(1).Value = "UTF8"
  For number = 0 To CInt(count) - 1
    For Each verb In Array("Accept", "Reject")
      stem = ConvertToURL(folder) + "/" + CStr(number)
      opened = StarDesktop.loadComponentFromURL(stem + ".docx", "_blank", 0, Array())
      command = ".uno:" + verb + "AllTrackedChanges"
      createUnoService("com.sun.star.frame.DispatchHelper").executeDispatch( _
        opened.CurrentController.Frame, command, "", 0, Array())
      opened.storeToURL(stem + verb + "." + ending, saving())
      opened.close(True)
    Next
  Next
End Sub
</script:module>"""


def settled_in_libreoffice(files, folder, ending="docx"):
    """For each file: what LibreOffice saves after Accept All, and after Reject All. None where it failed."""
    office = ["soffice", f"-env:UserInstallation={(folder / 'profile').as_uri()}", "--headless", "--norestore"]
    subprocess.run([*office, "--terminate_after_init"], check=True, capture_output=True, timeout=120)
    (folder / "profile/user/basic/Standard/Module1.xba").write_text(_MACRO)
    for number, data in enumerate(files):
        (folder / f"{number}.docx").write_bytes(data)
    macro = f'macro:///Standard.Module1.Settle("{folder}","{len(files)}","{ending}")'
    subprocess.run([*office, macro], check=True, capture_output=True, timeout=60 + 4 * len(files))
    results = [[folder / f"{number}{verb}.{ending}" for verb in ("Accept", "Reject")] for number in range(len(files))]
    return [[path.read_bytes() if path.exists() else None for path in pair] for pair in results]
