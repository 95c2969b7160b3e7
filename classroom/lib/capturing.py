from django.template import Library
from django.utils.safestring import SafeString

register = Library()


@register.simple_block_tag
def capture(content: str) -> SafeString:
    """`{% capture as name %}...{% endcapture %}` keeps what it renders, to use more than once."""
    return SafeString(content.strip())
