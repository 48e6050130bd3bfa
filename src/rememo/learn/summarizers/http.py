"""One JSON request to a model's API. After a passing failure, the queue tries the job again."""

import json
import re
import time
from contextlib import suppress
from typing import Any

import httpx2

from rememo.core import clock
from rememo.core.format.json_values import objects_in, text_in, value_at
from rememo.errors import Unavailable
from rememo.learn.summarizers.setup import LONGEST_ANSWER, Refused
from rememo.store.state.queue import Hopeless, Postponed

_PASSING = r"408|409|429|5\d\d"  # HTTP statuses
_OUT_OF_MONEY = re.compile(r"insufficient_quota|credit_balance_exhausted|spend_limit|usage_limit")
# OpenAI's and Azure's codes. Anthropic has none, and says "blocked by content filtering policy".
_FILTERED = re.compile(r"content[_ ]filter|policy_violation|invalid_prompt|(?:bio|cyber)_policy")
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


def post(address: httpx2.URL, headers: dict[str, str], body: dict[str, Any], seconds: int) -> Any:
    """Returns the JSON of the reply."""
    where = address.netloc.decode()  # without any password or query
    try:
        response, text = _send(address, headers, body, seconds)
    except httpx2.TimeoutException:
        raise Unavailable(f"{where} gave no answer in {seconds} s (summarizer.timeout).") from None
    except httpx2.RequestError as cause:
        raise Unavailable(f"{where} was not reached: {cause}. Is it running?") from None
    try:
        answer = json.loads(text)
    except (ValueError, RecursionError):
        answer = None
    status, error = response.status_code, _error_in(answer)
    if status == 200 and not error:
        if answer is None:
            raise Unavailable(f"{where} did not answer with JSON. Check summarizer.url.")
        return answer
    problem = f"{where} answered {status}: {text_in(error, 'message') or error or text}"
    code = str(value_at(error, "code") if status == 200 else status)
    if not re.fullmatch(_PASSING, code) or _OUT_OF_MONEY.search(text):
        raise Refused(problem) if _FILTERED.search(text) else Hopeless(problem)
    if (wait := response.headers.get("retry-after", "")).isdecimal():
        raise Postponed(problem, time.time() + min(float(wait), clock.DAY))
    raise Unavailable(problem)


def endpoint(url: str, path: str) -> httpx2.URL:
    """The URL with `path` appended, unless the user has written that part already."""
    with suppress(httpx2.InvalidURL):
        if (address := httpx2.URL(url.strip())).scheme in ("http", "https") and address.host:
            base, mark, query = address.raw_path.decode().partition("?")
            base = base.rstrip("/").removesuffix(path)
            base = base.removesuffix("/v1") if path.startswith("/v1/") else base
            return address.copy_with(raw_path=f"{base}{path}{mark}{query}".encode())
    raise Hopeless("summarizer.url is no HTTP address, such as http://localhost:11434/v1.")


def _send(
    url: httpx2.URL, headers: dict[str, str], body: dict[str, Any], seconds: int
) -> tuple[httpx2.Response, str]:
    """Redirects are not followed, and a local model is never reached through a proxy."""
    client = httpx2.Client(timeout=seconds, trust_env=url.host not in _LOOPBACK)
    content, give_up = b"", time.monotonic() + seconds
    with client, client.stream("POST", url, headers=headers, json=body) as response:
        for part in response.iter_bytes():
            if len(content := content + part) > LONGEST_ANSWER:
                raise Unavailable(f"The summarizer sent over {LONGEST_ANSWER:,} bytes.")
            if time.monotonic() > give_up:  # The client's timeout is for each read.
                raise httpx2.ReadTimeout("")
    return response, content.decode(errors="replace")


def _error_in(answer: object) -> object:
    """The error in a reply. A gateway that has sent its 200 puts it in the body or a choice."""
    places = [answer, *objects_in(value_at(answer, "choices"))]
    return next(filter(None, (value_at(place, "error") for place in places)), None)
