"""The terms and options that each earlier version of the config had, and the next one lost."""

from limner.config.migration import Retired

RETIRED = {
    2: Retired(
        renamed={"effort": "craft"},
        dropped=(
            *("subject.rivals", "subject.shapes", "subject.template"),
            *("subject.reject_below", "subject.clear_at", "subject.cap_from"),
            *("colour.allowance", "colour.scale"),
            *("lettering.written", "lettering.drawn", "lettering.reject_below", "lettering.clear_at"),
            *("craft.polished", "craft.crude"),
        ),
    ),
    3: Retired(
        dropped=(
            *("attributes", "use:caption_attributes"),
            *("checklist.subject_question", "checklist.attribute_question"),
            *("use:checklist.subject_question", "use:checklist.attribute_question"),
        ),
        successors={"attributes": ("things", "background", "palette")},
        old_defaults={
            "subject": [{"weight": 0.2, "condition": 0.55}, {"weight": 0.3, "condition": 0.75}],
            "craft": [{"weight": 0.8, "condition": 0}, {"weight": 0.7, "condition": 0}],
        },
    ),
}
