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


def _deleting(text: str) -> list[str]:
    """Return patterns such as `delete_user*`. The bare verb is as often a button as a job that destroys data."""
    return [f"*delete[_-]{what}*" for what in text.split()]


FLOOR_PATTERNS: dict[str, list[str]] = {
    "auth": [
        *["**/auth/**", "**/authentication/**", "**/authorization/**", "auth.*", "**/security/**"],
        # Every name that starts with `auth` and doesn't go on to `author`.
        *_stems("auth[!o] autho[!r] authori[sz]"),
        *_stems("oauth login logout password passwd permission credential rbac jwt saml oidc openid nextauth"),
        *_words("auth signin sign[_-]in signup sign[_-]up sso mfa 2fa totp acl iam"),
        *["*security[_-]config*", "sessions_controller.*", "devise.rb"],
    ],
    "schema": [
        *["*.sql", "schema.*", "**/schema/**", "*.ddl", "*.prisma", "*.dbml", "*.edmx", "*.hbm.xml"],
        *_words("schema schemas"),
    ],
    "migrations": [
        *["**/migrations/**", "**/db/migrate/**", "**/alembic/**", "**/evolutions/**", "**/drizzle/**"],
        *["**/db/changelog*/**", "**/database/changelog*/**", "db[._-]changelog*"],
        *["v[0-9]*__*.sql", "*.up.sql", "*.down.sql"],
        *_stems("migration migrator liquibase flyway"),
        *_words("migrate"),
    ],
    "money": [
        *["**/billing/**", "**/payments/**"],
        *_stems("billing payment payout payroll invoic refund pricing checkout subscription paypal braintree"),
        *_words("money pay price prices charge charges tax taxes ledger wallet stripe"),
    ],
    "prod_config": [
        *["**/prod/**", "**/production/**", "prod.*", "production.*", "*.prod.*", ".env.production"],
        *["prod[_-]*", "*[._-]prod", "*[._-]prod[._-]*", "*[._-]production", "*[._-]production.*"],
        *["*production[_-]config*", "*production[_-]setting*", "*production[_-]env*"],
        *["*production[_-]*.yml", "*production[_-]*.yaml", "*production[_-]*.tfvars"],
    ],
    "data_deletion": [
        *["**/delete/**", "delete.*"],
        *_deleting("account user customer tenant org data record old expired stale inactive all job task worker"),
        *_stems("deletion deleter erasure anonymi[sz] gdpr retention drop[_-]table"),
        *_stems("hard[_-]delet soft[_-]delet bulk[_-]delet account[_-]delet user[_-]delet data[_-]delet"),
        *_words("purge purger purging erase wipe"),
    ],
}


def _prose_under_docs() -> list[str]:
    patterns = []
    for folder in ("doc", "docs", "documentation"):
        for ending in ("md", "mdx", "markdown", "rst", "txt", "adoc", "asciidoc"):
            patterns.append(f"**/{folder}/**/*.{ending}")
    return patterns


PROSE_PATTERNS = _prose_under_docs()
"""The built-in patterns set no floor for these files. The lead's own patterns still can."""
