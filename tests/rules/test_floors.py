import pytest

from dialboard.rules.floors import KNOWN_SURFACES, Surface, floors_among, implied, read_patterns
from postmortems.parsing.surfaces import surface_name


@pytest.mark.parametrize(
    ("written", "meant"),
    [("Authentication", "auth"), ("BILLING", "money"), (" payments ", "money"), ("Prod-Config", "prod_config")],
)
def test_a_surface_is_known_by_its_synonyms_in_any_case(written, meant):
    assert surface_name(written) == meant


@pytest.mark.parametrize(
    "path",
    [
        "shop/migrations/0002_totals.py",
        "./migrations/0002.py",
        "/srv/shop/migrations/0002.py",
        "shop\\Migrations\\0002.py",
        '"shop/migrations/é.py"',
        "shop/migrations/",
        "shop/migrations",
        "db//migrate/1.rb",
    ],
)
def test_a_path_implies_its_surface_however_it_is_written(path):
    assert implied([path], KNOWN_SURFACES) == {"migrations"}


def test_a_name_that_only_resembles_a_pattern_implies_nothing():
    assert implied(["shop/authors.py", "shop/products/list.py", "", "."], KNOWN_SURFACES) == set()


def test_a_pattern_can_leave_files_out():
    known = {"pii": Surface(floor=True, patterns=read_patterns("# people\n/people/**\n\n!*.md"))}
    assert implied(["people/notes.md", "other/people/a.py"], known) == set()
    assert implied(["people/a.py"], known) == {"pii"}


@pytest.mark.parametrize("text", ["x" * 201, "a\n" * 101, "!"])
def test_patterns_that_are_too_long_or_malformed_are_refused(text):
    with pytest.raises(ValueError, match="pattern"):
        read_patterns(text)


def test_the_fixed_floors_hold_whatever_the_stored_table_says():
    assert floors_among(["ui", "money", "auth"], {"auth": Surface(floor=False)}) == ["auth", "money"]


@pytest.mark.parametrize("pattern", ["[", "auth/[a-z.py", "[z-a]"])
def test_a_broken_bracket_is_refused(pattern):
    with pytest.raises(ValueError, match="a gitignore pattern"):
        read_patterns(pattern)


def test_many_wildcards_match_the_longest_path():
    known = {"odd": Surface(floor=True, patterns=read_patterns("*a" * 20 + "*b"))}
    assert (implied(["a" * 1000], known), implied(["a" * 999 + "b"], known)) == (set(), {"odd"})


LAYOUTS = {
    "auth": """app/auth_service.py login.py src/AuthService.java web/UserLoginController.cs hooks/useAuth.ts
        internal/oauth2/client.go lib/authOptions.ts app/controllers/sessions_controller.rb pages/sign-in.vue
        core/permissions.py src/SSOProvider.kt app/Authorizer.php reset_password.ex config/SecurityConfig.java
        app/(auth)/page.tsx routes/[login].svelte basicauth.go userlogin.php resetpassword.php core/security.py
        TwoFactorController.php access_control.py app/policies/post_policy.rb Areas/Identity/Register.cshtml""",
    "schema": """db/schema.rb prisma/schema.prisma app/schemas/order.py OrderSchema.ts db/structure.sql tables.ddl
        dbschema.py Data/ShopDbContext.cs src/user.entity.ts keyspace.cql""",
    "migrations": """src/main/resources/db/migration/V2__totals.sql src/migration/0001.ts db/changelog/001.xml
        resources/db.changelog-master.yaml Data/Migrations/Init.cs AddTotalsMigration.kt cmd/migrate/main.go
        db/changesets/1.xml src/main/resources/changelog/001.xml alembic.ini R__views.sql db/upgrades/3.py""",
    "money": """billing_service.py src/PaymentGateway.java app/invoice.rb pkg/payment/card.go useCheckout.tsx
        SalesTaxCalculator.cs refunds/issue.php stripe_webhook.js lib/pricing.ex app/(billing)/page.tsx
        InAppPurchase.swift CreditCard.java fee_calculator.py prepayment.rb coupons/apply.go""",
    "prod_config": """deploy/values-prod.yaml appsettings.Production.json settings_prod.py config/prod.exs .env.prod
        config/environments/production.rb ProductionConfig.kt k8s/overlays/prod-eu/app.yaml application-prod.yml
        env/prd/main.tf clusters/prod2/app.yaml terraform/production-eu/main.tf production-secrets.env""",
    "data_deletion": """jobs/purge.py deleteAccount.ts scripts/delete_old_orders.py AccountDeletionService.java
        gdpr/export.rb retention_policy.go tasks/hard_delete.py PurgeUsersJob.cs anonymize.sql
        DeleteOrderHandler.cs delete_messages_job.rb removeUser.ts truncate_tables.py""",
}


@pytest.mark.parametrize("floor", LAYOUTS)
def test_ordinary_layouts_imply_each_floor(floor):
    assert [path for path in LAYOUTS[floor].split() if floor not in implied([path], KNOWN_SURFACES)] == []


def floors_of(path, known=KNOWN_SURFACES):
    return floors_among(implied([path], known), known)


def test_names_that_only_hold_the_same_letters_are_on_no_floor():
    paths = """author.py authors/list.py AuthorCard.tsx book_author.rb coauthor.go authoring/editor.ts blog_index.py
        cataloging.py designing.md signing_day.py schematic.py immigration.py CHANGELOG.md syntax.py taxonomy.rb
        payload.py product.py products/list.py reproduce.sh production_order.py DeleteButton.tsx purgecss.config.js
        BlogIndex.tsx catalog_in_stock.py (authors)/page.tsx authority.py SECURITY.md db/session.py tokenizer.py
        billboard.py feed.py coffee.rb private.py production_line/robot.py delete-dialog.component.ts"""
    assert [path for path in paths.split() if floors_of(path)] == []


@pytest.mark.parametrize("stored", [[], ["ledger.*"], ["!**/billing/**"], ["**/billing/**", "!*.py"]])
def test_built_in_patterns_apply_whatever_is_stored(stored):
    assert floors_of("shop/billing/totals.py", {"money": Surface(floor=True, patterns=stored)}) == ["money"]


@pytest.mark.parametrize(
    "path", ["docs/auth/setup.md", "shop/Doc/billing.rst", "auth/docs/login.txt", "api-docs/auth.org"]
)
def test_prose_under_a_docs_folder_is_on_no_built_in_floor(path):
    assert floors_of(path) == []


@pytest.mark.parametrize("path", ["docs/auth/example.py", "auth/README.md", "docs/../auth/notes.md", "docs/auth"])
def test_code_under_docs_and_prose_elsewhere_still_are(path):
    assert floors_of(path) == ["auth"]


def test_the_leads_own_patterns_can_put_prose_on_a_floor():
    assert floors_of("docs/auth/setup.md", {"auth": Surface(floor=True, patterns=["**/auth/**"])}) == ["auth"]
