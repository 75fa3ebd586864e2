"""Models on a server. Every provider is reached through pydantic-ai, which takes seconds to import."""
