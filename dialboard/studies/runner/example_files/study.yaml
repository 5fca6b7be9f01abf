# A synthetic study. Its repository and its defects were written for this example.
name: Two linters (synthetic example)
repo: shop
cases:
  # Fixes that are undone. The defect is where the fix was.
  - {id: shared-cart, revert: shared-cart, group: slips}
  - {id: injection, revert: injection, group: security}
  - {id: lost-lock, revert: lock, group: logic}
  # Patches that bring a defect in.
  - {id: renaming, base: main, patch: renaming.diff, group: slips,
     defects: [{id: d1, path: shop/cart.py, lines: 9-10, severity: high, title: Sums a name that is gone}]}
  - {id: charge, base: main, patch: charge.diff, group: slips,
     defects: [{id: d1, path: shop/payments.py, lines: 11-12, severity: critical, title: A failed charge counts as paid}]}
  - {id: receipt, base: main, patch: receipt.diff, group: security,
     defects: [{id: d1, path: shop/payments.py, lines: 2, severity: critical, title: Runs a receipt as code}]}
  - {id: rounding, base: main, patch: rounding.diff, group: logic,
     defects: [{id: d1, path: shop/tax.py, lines: 2, severity: medium, title: Rounds twice}]}
  # Controls, which have no defect.
  - {id: shipping, commit: shipping}
  - {id: pictures, commit: pictures}
lanes:
  ruff: {command: [ruff, check, --output-format, sarif, .], format: sarif, ok_exit_codes: [0, 1]}
  bandit: {command: [bandit, --quiet, --recursive, --format, sarif, .], format: sarif, ok_exit_codes: [0, 1]}
judge: location
