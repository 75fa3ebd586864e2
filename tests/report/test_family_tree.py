from support.hill import evolve


def test_the_report_draws_the_family_tree(project):
    evolve(project, "--rounds", "60")
    project.run("report", "--output", "r.html")
    page = project.read("r.html")
    assert (page.count("<circle"), page.count('<path class="lineage"')) == (4, 3)
    assert "score 9, the best" in page
    assert "\n      - Round" in project.run("report", "--markdown").out
