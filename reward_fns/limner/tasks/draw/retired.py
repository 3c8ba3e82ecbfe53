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
}
