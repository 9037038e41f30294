"""The form that has an uploaded file read again."""

from django.forms import CharField, Form, IntegerField


class ReadingForm(Form):
    encoding = CharField(required=False, max_length=40)
    sheet = CharField(required=False, strip=False)
    header_row = IntegerField(required=False)
