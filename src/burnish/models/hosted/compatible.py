"""`openai:NAME`: OpenAI's Chat Completions, or any of the many servers that imitate it loosely."""

from typing import Any

import httpx2
from openai.types.chat import ChatCompletion
from pydantic_ai.models.openai import LenientChatCompletion, OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers import Provider


class _CompatibleModel(OpenAIChatModel):
    def validate_completion(self, response: ChatCompletion) -> LenientChatCompletion:
        """Fill in the fields that OpenAI's types require, and that Burnish does not need."""
        body = response.model_dump(warnings=False, exclude_none=True)
        for choice in body.get("choices", ()):
            choice.update(index=0, message={**choice.get("message", {}), "role": "assistant"})
        if usage := body.get("usage"):
            body["usage"] = {"prompt_tokens": 0, "completion_tokens": 0, "total_tokens": 0} | usage
        defaults = {"id": "", "model": self.model_name}
        return LenientChatCompletion.model_validate(defaults | body | {"object": "chat.completion", "created": 0})


def compatible_model(name: str, provider: Provider[Any]) -> OpenAIChatModel:
    is_openai = httpx2.URL(provider.base_url).host.endswith(("openai.com", "azure.com"))
    profile = OpenAIModelProfile(
        openai_chat_supports_max_completion_tokens=is_openai,  # other servers more often know only `max_tokens`
        openai_chat_completion_tokens_omit_reasoning=True,  # whatever the total has beyond the two counts is thinking
    )
    return _CompatibleModel(name, provider=provider, profile=profile)
