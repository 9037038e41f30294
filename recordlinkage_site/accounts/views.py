import math
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, UserCreationForm
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from core.http import UserRequest
from core.models import audit
from core.services.subjects import tidy_name
from core.views.problems import told_to_user
from linkwright.core.wording import counted
from recordlinkage_site.accounts import attempts, first
from recordlinkage_site.accounts.models import Token

_NEW_TOKEN_COOKIE = "linkwright_new_token"
_NEW_TOKEN_SECONDS = 60


class SignInForm(AuthenticationForm):
    wait = 0  # Seconds, if the attempt was refused unheard.

    def clean(self) -> dict[str, Any]:
        if self.errors:
            return self.cleaned_data
        assert self.request is not None
        name, address = self.cleaned_data["username"], self.request.META["REMOTE_ADDR"]
        self.wait = attempts.seconds_to_wait(name, address)
        if self.wait:
            minutes = counted(math.ceil(self.wait / 60), "minute")
            raise ValidationError(f"There have been too many wrong passwords. Try again in {minutes}.")
        cleaned = super().clean()
        attempts.forgive(name, address)
        return cleaned


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **context: Any) -> dict[str, Any]:
        return super().get_context_data(no_account=first.is_needed(), **context)

    def form_valid(self, form: AuthenticationForm) -> HttpResponse:
        audit(form.get_user(), "sign in")
        return super().form_valid(form)

    def form_invalid(self, form: Any) -> HttpResponse:
        response = super().form_invalid(form)
        if form.wait:
            response.status_code, response["Retry-After"] = 429, form.wait
        return response


class ChoosePassword(auth_views.PasswordResetConfirmView):
    """Where the link for an invitation or a forgotten password leads."""

    template_name = "accounts/welcome.html"
    success_url = "/"
    post_reset_login = True

    def get_user(self, uidb64: str) -> Any:
        user: Any = super().get_user(uidb64)
        return user if user and user.is_active and not user.has_usable_password() else None

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        attempts.forgive(form.user.username)
        audit(form.user, "set password")
        return super().form_valid(form)


class ChangePasswordForm(PasswordChangeForm):
    keep_tokens = forms.BooleanField(
        label="Keep my API tokens working",
        help_text="Leave this unticked if someone else may have known your password.",
        required=False,
    )

    def __init__(self, user: User, *arguments: Any, **options: Any) -> None:
        super().__init__(user, *arguments, **options)
        if not user.tokens.exists():
            del self.fields["keep_tokens"]


class ChangePassword(auth_views.PasswordChangeView):
    template_name = "accounts/password.html"
    form_class = ChangePasswordForm
    success_url = "/"

    def form_valid(self, form: ChangePasswordForm) -> HttpResponse:
        messages.success(self.request, "Your password is changed.")
        audit(form.user, "set password")
        if "keep_tokens" in form.fields and not form.cleaned_data["keep_tokens"]:
            Token.revoke_all(form.user)
            messages.info(self.request, "Your API tokens are revoked. Make new ones for your scripts.")
        return super().form_valid(form)


@login_not_required
def first_account(request: HttpRequest, secret: str) -> HttpResponse:
    if not first.opens(secret):
        return redirect("accounts:sign-in")
    form: UserCreationForm = UserCreationForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/first.html", {"form": form})
    user = form.save(commit=False)
    user.is_superuser = True
    with transaction.atomic():
        if not first.is_needed():  # Hashing the password left time for another request to get here first.
            return redirect("accounts:sign-in")
        user.save()
        audit(user, "set up the first account")
    login(request, user)
    return redirect("/")


@require_http_methods(["GET", "POST"])
def tokens(request: UserRequest) -> HttpResponse:
    """A new token's secret crosses the redirect in a cookie, so that the server never stores it."""
    if request.method == "POST":
        response: HttpResponse = redirect("accounts:tokens")
        with told_to_user(request):
            response.set_signed_cookie(
                _NEW_TOKEN_COOKIE,
                Token.issue(request.user, tidy_name(request.POST.get("name", ""))),
                salt=str(request.user.pk),
                max_age=_NEW_TOKEN_SECONDS,
                path=request.path,
                secure=settings.SESSION_COOKIE_SECURE,
                httponly=True,
                samesite="Strict",
            )
        return response
    secret = request.get_signed_cookie(_NEW_TOKEN_COOKIE, default=None, salt=str(request.user.pk))
    own = Token.objects.filter(user=request.user.pk).order_by("-created")
    response = render(request, "accounts/tokens.html", {"tokens": own, "secret": secret})
    if secret:
        response.delete_cookie(_NEW_TOKEN_COOKIE, path=request.path, samesite="Strict")
    return response


@require_POST
def revoke_token(request: UserRequest, token: int) -> HttpResponse:
    found = get_object_or_404(Token, user=request.user, pk=token)
    found.revoke()
    messages.success(request, f"Revoked {found.name}. It no longer works.")
    return redirect("accounts:tokens")
