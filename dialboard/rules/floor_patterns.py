"""The paths that imply each built-in floor, as gitignore patterns in lower case.

A pattern with no slash matches any file or folder of that name. Names are matched by their words, so that
`user_auth.py` is on a floor and `author.py` is not.
"""


def _words(text: str) -> list[str]:
    """Return patterns for the names that hold any of these as a whole word."""
    patterns = []
    for word in text.split():
        patterns += [word, f"{word}[._-]*", f"*[._-]{word}", f"*[._-]{word}[._-]*"]
    return patterns


def _stems(text: str) -> list[str]:
    """Return patterns for the names in which a word starts with any of these."""
    patterns = []
    for stem in text.split():
        patterns += [f"{stem}*", f"*[._-]{stem}*"]
    return patterns


def _endings(text: str) -> list[str]:
    """Return patterns for the names in which a word ends with any of these, as in `basicauth.go`."""
    patterns = []
    for ending in text.split():
        patterns += [f"*{ending}", f"*{ending}[._-]*"]
    return patterns


def _anywhere(text: str) -> list[str]:
    """Return patterns for the names that hold any of these at all. No harmless word has one inside it."""
    return [f"*{letters}*" for letters in text.split()]


def _files(name: str, extensions: str) -> list[str]:
    """Return a pattern of that name for each extension."""
    return [f"{name}.{extension}" for extension in extensions.split()]


def _deleting(text: str) -> list[str]:
    """Return patterns such as `*delete_user*`."""
    return [f"*delete[_-]{what}*" for what in text.split()]


FLOOR_PATTERNS: dict[str, list[str]] = {
    "auth": [
        *["**/auth/**", "**/authentication/**", "**/authorization/**", "auth.*", "**/security/**", "**/identity/**"],
        # Every name that starts with `auth` and doesn't go on to `author`.
        *_stems("auth[!o] autho[!r]"),
        *_endings("auth authn authz login logout"),
        *_anywhere("authenticat authori[sz] password passwd passkey permission credential"),
        *_stems("oauth login logout logon rbac jwt saml oidc openid ldap csrf keycloak cognito okta"),
        *_stems("access[_-]control two[_-]factor user[_-]session session[_-]store"),
        *_stems("access[_-]token refresh[_-]token api[_-]key apikey security[_-]config security[_-]filter"),
        *_words("signin sign[_-]in signup sign[_-]up signout sign[_-]out log[_-]in log[_-]out"),
        *_words("sso mfa 2fa otp totp acl iam"),
        *_files("security", "py go js ts php yaml yml"),
        *["sessions_controller.*", "devise.rb", "ability.rb", "**/app/policies/**", "passport.[jt]s", "*.rego"],
    ],
    "schema": [
        *["*.sql", "schema.*", "**/schema/**", "**/ddl/**"],
        *_files("*", "ddl psql pgsql cql hql sqlproj prisma dbml edmx hbm.xml entity.ts"),
        *_endings("schema schemas"),
        *_anywhere("dbcontext"),
    ],
    "migrations": [
        *["**/migrations/**", "**/db/migrate/**", "**/alembic/**", "**/evolutions/**", "**/drizzle/**"],
        *["**/db/change*/**", "**/database/change*/**", "**/resources/changelog*/**", "db[._-]changelog*"],
        *["**/db/patches/**", "**/db/upgrade*/**", "**/db/versions/**"],
        *["v[0-9]*__*.sql", "r__*.sql", "*.up.sql", "*.down.sql", "*changelog[._-]master.*"],
        *_stems("migration migrator dbmigrat datamigrat alembic liquibase flyway sqitch"),
        *_words("migrate"),
    ],
    "money": [
        *["**/billing/**", "**/payments/**", "**/accounting/**", "**/finance/**"],
        *_anywhere("billing payment payout payroll invoic refund pricing chargeback"),
        *_stems("checkout subscription purchase coupon discount currenc dunning credit[_-]card"),
        *_stems("paypal braintree adyen chargebee recurly razorpay klarna"),
        *_words("money pay bill bills price prices charge charges fee fees tax taxes vat ledger wallet stripe"),
    ],
    "prod_config": [
        *["**/prod/**", "**/production/**", "prod.*", "production.*", "*.prod.*", ".env.production"],
        *_words("prod prd"),
        # `production` is also an ordinary word, so at a name's start it needs a sign that it means the environment.
        *["*[._-]production", "*[._-]production.*", "web.release.config"],
        *_anywhere("production[_-]config production[_-]setting production[_-]env prodconfig"),
        *_files("*production[_-]*", "yml yaml json toml ini conf env properties tf tfvars"),
        *_files("**/production[_-]*/**/*", "yml yaml tf tfvars hcl"),
    ],
    "data_deletion": [
        *["**/delete/**", "delete.*"],
        # Where user interfaces are written, the bare verb is as often a button as a job that destroys data.
        *_files("*delete*", "py rb go java kt scala cs php rs ex exs sql sh"),
        *_deleting("account user customer tenant org data record old expired stale inactive all job task worker"),
        *_deleting("workspace project team order"),
        *_stems("deletion deleter erasure expunge anonymi[sz] gdpr retention data[_-]cleanup cleanup[_-]old"),
        *_stems("hard[_-]delet soft[_-]delet bulk[_-]delet batch[_-]delet cascade[_-]delet"),
        *_stems("account[_-]delet user[_-]delet data[_-]delet drop[_-]table drop[_-]database truncate[_-]table"),
        *_stems("remove[_-]user remove[_-]account destroy[_-]user destroy[_-]account forget[_-]user"),
        *_words("purge purger purging erase wipe"),
    ],
}


def _prose_under_docs() -> list[str]:
    patterns = []
    for folder in ("doc", "docs", "documentation", "*[._-]docs", "docs[._-]*"):
        patterns += _files(f"**/{folder}/**/*", "md mdx markdown rst txt text adoc asciidoc org rdoc qmd tex")
    return patterns


PROSE_PATTERNS = _prose_under_docs()
"""The built-in patterns set no floor for these files. The lead's own patterns still can."""
