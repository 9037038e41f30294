"""The form that has an uploaded file read again."""

from django.forms import CharField, IntegerField

from core.forms import ButtonForm


class ReadingForm(ButtonForm):
    refusal = "Choose an encoding from the list, and give the row as a whole number."
    encoding = CharField(required=False, max_length=40)
    sheet = CharField(required=False, strip=False)
    header_row = IntegerField(required=False)
