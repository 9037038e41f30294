"""The forms for a connection, a list's database source, and its crosswalk's table."""

from typing import Any, cast

from django import forms
from django.contrib.auth.models import User

from core.forms import set_choices
from core.models.sharing import NAME_LENGTH
from databases.models import Connection
from databases.services import connections
from databases.services.sources import MAX_QUERY_LENGTH
from lists.services.commands import MAX_SOURCE_NAME


class ConnectionForm(forms.ModelForm):
    """It asks only for what the connection's kind needs."""

    port = forms.IntegerField(min_value=1, max_value=65_535)
    password = forms.CharField(
        required=False,
        strip=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="It is stored encrypted, and never shown again.",
    )
    field_order = ["name", "host", "port", "database", "username", "password", "encryption"]

    class Meta:
        model = Connection
        fields = ["name", "host", "port", "database", "username", "encryption", "allows_writing", "teams"]
        labels = {
            "username": "User name",
            "encryption": "Encrypt the traffic",
            "allows_writing": "Lists may write their crosswalks to it",
            "teams": "Teams that may use it",
        }
        help_texts = {
            "name": "What people choose it by, such as CRM.",
            "username": "An account that may read only the tables that are needed. A superuser is refused.",
            "teams": "Their members can read all that this connection can. Admins always may.",
        }
        widgets = {"teams": forms.CheckboxSelectMultiple}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if self.instance.kind == Connection.Kind.SQLITE:
            for name in ("host", "port", "username", "password", "encryption"):
                del self.fields[name]
            self.fields["database"].label = "File"
            self.fields["database"].help_text = "Its whole path on the server, such as /srv/crm/crm.db."
        elif self.instance.encrypted_password:
            self.fields["password"].help_text = "Leave it empty to keep the stored one."


class SourceForm(forms.Form):
    table = forms.ChoiceField(required=False)
    query = forms.CharField(
        label="Or a query",
        required=False,
        max_length=MAX_QUERY_LENGTH,
        widget=forms.Textarea(
            {"rows": 3, "placeholder": "SELECT id, name, email FROM supporters WHERE active"}
        ),
        help_text="One SELECT, which is used in place of the table. It can’t change anything.",
    )
    source = forms.CharField(
        label="Source",
        required=False,
        max_length=MAX_SOURCE_NAME,
        help_text="By default the table’s name. An existing source’s name updates that source.",
    )
    id_column = forms.CharField(
        label="Id column",
        required=False,
        max_length=NAME_LENGTH,
        help_text="By default the table’s primary key.",
    )
    append = forms.BooleanField(label="Keep rows that are no longer there", required=False)
    nightly = forms.BooleanField(label="Refresh every night", required=False, initial=True)

    def __init__(self, tables: list[str], *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        set_choices(self, "table", [("", "Choose…"), *zip(tables, tables, strict=True)])


class WriteBackForm(forms.Form):
    connection = forms.ModelChoiceField(Connection.objects.none(), empty_label=None)
    table = forms.CharField(max_length=NAME_LENGTH, initial="linkwright_crosswalk")

    def __init__(self, user: User, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.writable = connections.usable_by(user).filter(allows_writing=True)
        cast(forms.ModelChoiceField, self.fields["connection"]).queryset = self.writable
