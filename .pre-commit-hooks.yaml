- id: burnish-check
  name: burnish check
  description: Measure the staged files with the checks in burnish.toml. It calls no model.
  entry: burnish check
  language: python
  types: [text]
  require_serial: true
- id: burnish-refine
  name: burnish refine
  description: Fix what the checks in burnish.toml flag in the staged files.
  entry: burnish refine
  language: python
  types: [text]
  # A file that is named may be edited, so tests and settings must not be passed in.
  exclude: '(^|/)(tests?/|__tests__/|test_[^/]*$|conftest\.py$|[^/]*[_.](test|spec)\.[^/]*$|\.[^/]+|[^/]*\.(toml|ini|cfg)$)'
  require_serial: true
- id: burnish-vet
  name: burnish vet
  description: Refuse a commit that breaks or weakens the checks in burnish.toml. It calls no model.
  entry: burnish vet --staged
  language: python
  pass_filenames: false
  always_run: true
