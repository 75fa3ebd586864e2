"""Turn what pydantic-ai raises into a `ModelError`, which tells the meter whether to try again and what was spent."""

import re

from pydantic_ai import exceptions

from burnish.core.errors import ModelError

_CAUSES = {401: "refused the key", 403: "refused access", 404: "was not found"}
_PASSING = exceptions.ModelRateLimitError, exceptions.ModelUnavailableError, exceptions.ModelServerError


def model_error(error: Exception, address: str | None) -> ModelError:
    if not isinstance(error, exceptions.ModelAPIError):
        return ModelError(f"gave a reply that cannot be read: {server_message(str(error)) or type(error).__name__}")
    status = status_of(error)
    if status is None and isinstance(error, exceptions.ModelConnectionError):
        return ModelError(f"could not be reached at {address}: {_root_cause(error)}", transient=True)
    if status is None:
        detail = server_message(error.body) or server_message(error.message)
        return ModelError(f"gave a reply that cannot be read: {detail}", transient=isinstance(error, _PASSING))
    is_out_of_credit = isinstance(error, exceptions.ModelQuotaExceededError)
    has_begun = error.in_stream or not isinstance(error, exceptions.ModelHTTPError)
    return ModelError(
        f"{_CAUSES.get(status, 'failed')} (HTTP {status}): {server_message(error.body) or 'no reason given'}",
        transient=(status in (408, 409, 429) or status >= 500) and not is_out_of_credit,
        wait=error.retry_after,
        free=(status < 500 or status in (503, 529)) and not has_begun,
        crowded=status in (429, 529),
        too_large=bool(re.search("tokens|context|too l(?:arge|ong)", complaint_in(error))),
    )


def _root_cause(error: BaseException) -> str:
    """The innermost message, such as of a certificate that is not trusted. The outer ones only say that it failed."""
    return (_root_cause(error.__cause__) if error.__cause__ else "") or str(error)


def status_of(error: Exception) -> int | None:
    """The HTTP status of a failure. A gateway that has already answered 200 gives it in the body."""
    if isinstance(error, exceptions.ModelHTTPError):
        return error.status_code
    match getattr(error, "body", None):
        case {"error": {"code": int(status)}} if 400 <= status < 600:
            return status
    return None


def complaint_in(error: Exception) -> str:
    """The response body in lower case, if the server rejected the request itself. Else it is empty."""
    return str(getattr(error, "body", "")).lower() if status_of(error) in (400, 413, 422) else ""


def is_filtered(error: Exception) -> bool:
    """Whether a content filter turned the prompt away, as Azure's does with a 400 and OpenRouter's with a 403."""
    if not isinstance(error, exceptions.ModelRequestRejectedError):
        return False
    is_flagged = status_of(error) == 403 and not isinstance(error, exceptions.ModelAuthenticationError)
    return is_flagged or error.provider_error_code == "content_filter"


def server_message(body: object) -> str | None:
    """The sentence inside an error body, however the server nests it."""
    while isinstance(body, dict | list):
        body = next(iter(body), None) if isinstance(body, list) else _first(body, "error", "message", "detail")
    return " ".join(str(body).split())[:300] if body else None


def _first(body: dict[str, object], *keys: str) -> object:
    return next(filter(None, map(body.get, keys)), None)
