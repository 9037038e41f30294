"""The filters that show numbers as people read them."""

from django import template

from core.figures import duration, number, share_of
from linkwright.core.wording import counted, percent

register = template.Library()
for show in (counted, duration, number, percent, share_of):
    register.filter(show.__name__, show)
