from typing import Any

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import UserCreationForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from datasets.models import audit
from recordlinkage_site.accounts import first


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(no_account=first.is_needed(), **context)


class ChangePassword(auth_views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = "/"

    def form_valid(self, form: Any) -> HttpResponse:
        messages.success(self.request, "Your password is changed.")
        return super().form_valid(form)


@login_not_required
def first_account(request: HttpRequest, secret: str) -> HttpResponse:
    if not first.opens(secret):
        return redirect("accounts:sign-in")
    form: UserCreationForm = UserCreationForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/first.html", {"form": form})
    user = form.save(commit=False)
    user.is_staff = user.is_superuser = True
    with transaction.atomic():
        if not first.is_needed():  # Hashing the password left time for another request to get here first.
            return redirect("accounts:sign-in")
        user.save()
        audit(user, "set up the first account")
    login(request, user)
    return redirect("/")
