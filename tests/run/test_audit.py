from support.project import SPELL
from support.server import judging


def test_audit_exposes_a_rubber_stamp(project, server):
    project.write("a.md", "# Kiln\n\nIt holds 40 mugs and the lid.\n\n# Care\n\nKeep the lid shut.\n")
    project.write("rubric.md", "- It is good.\n")
    server.script = judging()
    ran = project.run(
        "audit",
        "a.md",
        "--check",
        SPELL,
        "--check",
        "grep -q Care a.md",
        "--rubric",
        "rubric.md",
        *project.model,
        "--json",
    )
    assert (ran.status, ran.json["blind"], ran.json["unnoticed"]) == (1, ["c1 (It is good.)"], ["numbers changed"])
    assert [each["noticed_by"] for each in ran.json["damages"]] == [["grep"], ["grep"], ["grep"], [], ["codespell"]]
    (original := project.folder.parent / "original.md").write_text(project.read("a.md"))
    assert project.run("audit", "a.md", "--check", f"cmp a.md {original}").status == 0
