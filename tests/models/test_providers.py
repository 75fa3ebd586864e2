"""The table of providers is the only place that knows them."""

from burnish.models.providers import PROVIDERS, Provider


def test_one_row_makes_a_provider_known_with_its_key_and_its_price(project, server, monkeypatch):
    monkeypatch.setitem(PROVIDERS, "acme", Provider(PROVIDERS["openai"].connect, ("ACME_KEY",), is_free=bool))
    monkeypatch.setenv("ACME_KEY", "made-up")
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    project.model = ["--model", "acme:big"]
    ran = project.refine("--task", "Greet.", "--check", "true", "--max-cost", "1", script="Hello.")
    assert (ran.status, ran.json["usage"]["cost"], server.calls[0].headers["authorization"]) == (0, 0, "Bearer made-up")
