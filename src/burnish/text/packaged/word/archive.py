"""The zip file of a Word document. Other parts keep their bytes, and the same changes give the same file."""

import io
import zipfile
import zlib
from contextlib import suppress
from typing import Any

from docx.opc.constants import NAMESPACE, RELATIONSHIP_TYPE
from docx.opc.packuri import PACKAGE_URI, PackURI
from lxml import etree

from burnish.text.draft import PackageError

Element = Any
LARGEST_UNPACKED, LARGEST_XML, MOST_PARTS = 200 << 20, 50 << 20, 10_000
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_ENCRYPTED = "is encrypted; save a copy without a password"
_TYPES = "[Content_Types].xml"


def name_of(element: Element) -> str:
    """Its tag without the namespace. It is empty for an XML comment."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def damaged(why: str) -> PackageError:
    return PackageError(f"is a damaged Word file: {why}")


class Archive:
    def __init__(self, data: bytes) -> None:
        if data.startswith(_COMPOUND_FILE):
            if "EncryptedPackage".encode("utf-16-le") in data:
                raise PackageError(_ENCRYPTED)
            raise PackageError("is in Word's old .doc format; save it as .docx")
        try:
            self._entries = _entries_of(data)
        except (zipfile.BadZipFile, zlib.error, ValueError, EOFError, NotImplementedError, OverflowError):
            raise damaged("it is not a whole zip file") from None
        self._trees: dict[str, Element] = {}
        self._changed: set[str] = set()
        self.xml(_TYPES)
        main = self.related(PACKAGE_URI, RELATIONSHIP_TYPE.OFFICE_DOCUMENT)
        if main is None and b"purl.oclc.org/ooxml" in self._entries.get("_rels/.rels", (None, b""))[1]:
            raise PackageError("is in the Strict Open XML format; save it as a plain Word Document (.docx)")
        if main is None:
            raise damaged("it holds no document")
        self.main = main

    def xml(self, part: str) -> Element:
        """Parse a part. No entity is expanded, and nothing is fetched."""
        key = _key(part)
        if key not in self._trees:
            if key not in self._entries:
                raise damaged(f"it lacks {part}")
            data = self._entries[key][1]
            if len(data) > LARGEST_XML:
                raise PackageError(f"unpacks past the limit for its text, {LARGEST_XML >> 20} MB of XML")
            try:
                root = etree.fromstring(data, etree.XMLParser(resolve_entities=False, no_network=True))
            except etree.XMLSyntaxError:
                raise damaged(f"{key} is not valid XML") from None
            if root.getroottree().docinfo.doctype:
                raise damaged(f"{key} declares a document type, which Word never does")
            self._trees[key] = root
        return self._trees[key]

    def related(self, source: PackURI, relationship: str) -> PackURI | None:
        """Find the part that another refers to in this way."""
        if _key(source.rels_uri) not in self._entries:
            return None
        for each in self.xml(source.rels_uri):
            if each.get("Type") == relationship:
                with suppress(ValueError):
                    part = PackURI.from_rel_ref(source.baseURI, each.get("Target", ""))
                    if _key(part) in self._entries:
                        return part
        return None

    def target(self, source: PackURI, identity: str | None) -> str:
        """Give the address that a part refers to under this id, or nothing."""
        listed = self.xml(source.rels_uri) if _key(source.rels_uri) in self._entries else ()
        return next((str(each.get("Target", "")) for each in listed if each.get("Id") == identity), "")

    def add(self, stem: str, root: Element, relationship: str, content_type: str) -> PackURI:
        """Add a part beside the main one, which refers to it."""
        names = (f"{stem}{number or ''}.xml" for number in range(MOST_PARTS + 1))
        parts = (PackURI.from_rel_ref(self.main.baseURI, name) for name in names)
        part = next(part for part in parts if _key(part) not in self._entries)
        self._put(part, root)
        if _key(self.main.rels_uri) not in self._entries:
            namespace = NAMESPACE.OPC_RELATIONSHIPS
            self._put(self.main.rels_uri, etree.Element(f"{{{namespace}}}Relationships", nsmap={None: namespace}))
        relationships, types = self.changing(self.main.rels_uri), self.changing(_TYPES)
        for stale in [each for each in relationships if each.get("Type") == relationship]:
            relationships.remove(stale)
        taken = {each.get("Id") for each in relationships}
        identity = next(f"rId{number}" for number in range(1, len(taken) + 2) if f"rId{number}" not in taken)
        tag = f"{{{NAMESPACE.OPC_RELATIONSHIPS}}}Relationship"
        etree.SubElement(relationships, tag, Id=identity, Type=relationship, Target=part.filename)
        if not any(_key(each.get("PartName", "")) == _key(part) for each in types):
            tag = f"{{{NAMESPACE.OPC_CONTENT_TYPES}}}Override"
            etree.SubElement(types, tag, PartName=str(part), ContentType=content_type)
        return part

    def changing(self, part: str) -> Element:
        """Give a part's XML for editing, and mark the part to be written again."""
        self._changed.add(_key(part))
        return self.xml(part)

    def packed(self) -> bytes:
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as archive:
            for key, (was, data) in self._entries.items():
                if key in self._changed:
                    data = etree.tostring(self._trees[key], encoding="UTF-8", xml_declaration=True, standalone=True)
                archive.writestr(zipfile.ZipInfo(was.filename), data, was.compress_type)
        return stream.getvalue()

    def _put(self, part: PackURI, root: Element) -> None:
        entry = zipfile.ZipInfo(part.membername)
        entry.compress_type = zipfile.ZIP_DEFLATED
        self._entries[_key(part)], self._trees[_key(part)] = (entry, b""), root
        self._changed.add(_key(part))


def _key(part: str) -> str:
    return part.replace("\\", "/").lstrip("/").lower()


def _entries_of(data: bytes) -> dict[str, tuple[zipfile.ZipInfo, bytes]]:
    entries = {}
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        listed = archive.infolist()
        if sum(entry.file_size for entry in listed) > LARGEST_UNPACKED or len(listed) > MOST_PARTS:
            raise PackageError(f"unpacks past the limit, {LARGEST_UNPACKED >> 20} MB in {MOST_PARTS:,} parts")
        for entry in listed:
            if entry.flag_bits & 1:
                raise PackageError(_ENCRYPTED)
            if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) or not entry.filename:
                raise damaged("it is not packed as Word packs a file")
            if _key(entry.filename) in entries:
                raise damaged(f"it holds {entry.filename!r} twice")
            with archive.open(entry) as stream:  # a bounded read, since the stated size may be false
                entries[_key(entry.filename)] = entry, stream.read(entry.file_size + 1)
    return entries
