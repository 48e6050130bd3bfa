"""What a session was given, and what a prompt would be given."""

from starlette.responses import Response

from rememo.surfaces.web.site import Visit

_STEPS = 100
_BESIDE = 30  # sessions listed beside the chosen one


def seen(visit: Visit) -> Response:
    sessions, limit = visit.web.recent_sessions(_BESIDE), visit.limit(_STEPS)
    latest = next(((session.agent, session.id) for session in sessions), None)
    chosen = (visit["agent"], visit["session"]) if visit["session"] else latest
    conversation, steps = visit.web.given_to(*chosen) if chosen else ("", [])
    return visit.render(
        "seen",
        sessions=sessions,
        chosen=chosen,
        conversation=conversation,
        steps=steps[-limit:],
        more=limit * 2 if len(steps) > limit else 0,
        sizes=[len(step.text) for step in steps if step.text],
    )


def try_prompt(visit: Visit) -> Response:
    prompt = visit["prompt"] or visit.site.prompts.get(visit["tried"]) or ""
    feature = "brief" if visit["brief"] else "recall"
    is_on = visit.settings[f"{feature}.enabled"] and visit.settings["mode"] != "off"
    context = None
    if is_on and feature == "brief":
        context = visit.memory.brief()
    elif is_on and prompt.strip():
        context = visit.memory.recall(prompt, explain=True)
    candidates = context.candidates if context else ()
    ticket = visit.site.prompts.put(prompt) if visit["prompt"] else visit["tried"]
    return visit.render(
        "try",
        address=visit.url("try", tried=ticket, brief=visit["brief"]),
        prompt=prompt,
        feature=feature,
        is_on=is_on,
        context=context,
        budget=visit.settings[f"{feature}.budget"],
        candidates=[(one, visit.web.described(one.key, one.ref)) for one in candidates],
    )
