"""The forms that geocode a dataset and encode it."""

from typing import cast

from django import forms
from django.db.models import QuerySet
from django.http import QueryDict

from core.forms import set_choices
from datasets.models import Dataset
from datasets.services.inference import id_columns
from linkwright.clk.fields import FIELDS
from linkwright.clk.files import MIN_SECRET_CHARACTERS

_LEFT_OUT, _FOUND = "no", "found"


class GeocodingForm(forms.Form):
    reference = forms.ModelChoiceField(
        Dataset.objects.none(),
        label="Reference file",
        help_text="A dataset of addresses, postcodes or towns, with their latitude and longitude.",
        empty_label="Choose a dataset",
    )

    def __init__(self, references: QuerySet[Dataset], data: QueryDict | None) -> None:
        super().__init__(data)
        cast(forms.ModelChoiceField, self.fields["reference"]).queryset = references


class EncodingForm(forms.Form):
    secret = forms.CharField(
        label="Shared secret",
        help_text=f"At least {MIN_SECRET_CHARACTERS} random characters. The other party uses the same one. "
        "Never give it to whoever links the files.",
        widget=forms.PasswordInput({"autocomplete": "off"}),
        max_length=1000,
    )
    id_column = forms.ChoiceField(
        label="A row is known by",
        help_text="This is not encoded, so it must not say who the row is.",
        required=False,
    )

    def __init__(
        self, source: Dataset, found: list[str], id_column: str | None, data: QueryDict | None
    ) -> None:
        """`found` names the fields that would be encoded by default."""
        super().__init__(data, initial={"id_column": id_column})
        ids = [("", "Its row number"), *((name, name) for name in id_columns(source))]
        set_choices(self, "id_column", ids)
        columns = [(f"={name}", f"From {name}") for name in source.columns]
        for field in FIELDS:
            own = [(_FOUND, "Encode it")] if field.name in found else []
            self.fields[field.name] = forms.ChoiceField(
                choices=[*own, (_LEFT_OUT, "Leave it out"), *columns], required=False
            )

    @property
    def field_menus(self) -> list[forms.BoundField]:
        return [self[field.name] for field in FIELDS]

    def chosen_fields(self) -> list[str]:
        """Each as `FIELD` or `FIELD=COLUMN`."""
        chosen = []
        for field in FIELDS:
            answer = self.cleaned_data.get(field.name) or _LEFT_OUT
            if answer != _LEFT_OUT:
                chosen.append(field.name if answer == _FOUND else field.name + answer)
        return chosen

    def clean(self) -> None:
        if not self.chosen_fields():
            raise forms.ValidationError("Choose at least two things to encode.")
