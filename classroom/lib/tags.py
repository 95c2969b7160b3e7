from django.template import Library
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = Library()


@register.simple_block_tag
def capture(content: str) -> SafeString:
    """`{% capture as name %}...{% endcapture %}` keeps what it renders, to use more than once."""
    return SafeString(content.strip())


@register.simple_block_tag
def table(content: str, label: str, classes: str = "") -> SafeString:
    """A table that scrolls sideways when it must, also from the keyboard."""
    inner = format_html('<table class="table {}">{}</table>', classes, content)
    outer = '<div class="table-scroll" tabindex="0" role="region" aria-label="{}">{}</div>'
    return format_html(outer, label, inner)
