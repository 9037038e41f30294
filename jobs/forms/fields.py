"""Form fields that derive from the engine's declarations."""

from collections.abc import Iterable
from typing import Any

from django import forms
from django.forms.utils import flatatt
from django.utils.html import format_html, format_html_join

from linkwright.declarations import Declaration, Parameter, Registry, spelt
from linkwright.errors import InputError
from linkwright.spec import Choice, Spec

DEFAULT_METHOD = Spec().method.name
_INITIALS = {"em", "svm", "rbf"}


class Menu(forms.Select):
    """Django renders a template for each option, which takes seconds over the columns of two wide files."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        chosen = str(value or "")
        options = [(key, " selected" if str(key) == chosen else "", label) for key, label in self.choices]
        return format_html(
            '<select name="{}"{}>{}</select>',
            name,
            flatatt(self.build_attrs(self.attrs, attrs)),
            format_html_join("", '<option value="{}"{}>{}</option>', options),
        )


def menu(label: str, choices: Iterable[tuple[str, str]], initial: str | None, hint: str = "") -> forms.Field:
    return forms.ChoiceField(
        label=label, choices=list(choices), initial=initial, help_text=hint, required=False, widget=Menu
    )


def add_line(form: forms.Form, number: int, fields: dict[str, forms.Field]) -> None:
    """Add one of several like lines of fields, any of which may be left empty."""
    for name, field in fields.items():
        field.required = False
        form.fields[f"{name}{number}"] = field


class ParameterField(forms.Field):
    """A declared parameter, checked by the engine. Left empty, it takes its default."""

    def __init__(self, parameter: Parameter, saved: Any) -> None:
        self.parameter = parameter
        widget: forms.Widget
        if parameter.type is bool or parameter.choices:
            options = [spelt(option) for option in parameter.choices or (False, True)]
            # The default comes first, as that is what a menu with no value shows.
            options.sort(key=lambda option: option != spelt(parameter.default))
            blank = [("", "Default")] if parameter.default is None else []
            widget = Menu(choices=blank + [(o, _titled(o)) for o in options])
        else:
            mode = "text" if parameter.type is str else "decimal"
            widget = forms.TextInput({"inputmode": mode, "placeholder": spelt(parameter.default)})
        label = parameter.name.replace("_", " ").replace("-", " ")
        super().__init__(
            label=label.capitalize() if len(label) > 1 else label,
            help_text=parameter.help,
            initial=spelt(saved),
            required=False,
            widget=widget,
        )

    def to_python(self, value: Any) -> Any:
        try:
            return self.parameter.read((value or "").replace("\0", "").strip())
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


class Parameters:
    """Adds one declaration's parameters to a form, and reads them back."""

    def __init__(self, form: forms.Form, prefix: str, declared: Declaration, saved: Choice | None) -> None:
        self.form, self.declared = form, declared
        values = saved.parameters if saved and saved.name == declared.name else {}
        self.names = {p.name: f"{prefix}-{declared.name}-{p.name}" for p in declared.parameters}
        for p in declared.parameters:
            form.fields[self.names[p.name]] = ParameterField(p, values.get(p.name, p.default))

    @property
    def fields(self) -> list[forms.BoundField]:
        return [self.form[name] for name in self.names.values()]

    def chosen(self) -> Choice:
        values = {name: self.form.cleaned_data[field] for name, field in self.names.items()}
        choice = Choice(name=self.declared.name, parameters=values)
        self.declared.settings(choice)  # Refuses values that are fine alone, and not together.
        return choice


def _titled(option: str) -> str:
    return option.upper() if option in _INITIALS else option.replace("-", " ").capitalize()


def sections(registry: Registry, first: str) -> list[list[Declaration]]:
    """The everyday declarations, the default first, and those behind "More"."""
    ordered = sorted(registry, key=lambda declared: declared.name != first)
    return [[declared for declared in ordered if declared.advanced == more] for more in (False, True)]
