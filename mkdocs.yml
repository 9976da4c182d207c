site_name: docfidelity
strict: true
theme:
  name: readthedocs
  highlightjs: false
markdown_extensions:
  - tables
  - pymdownx.superfences
  - pymdownx.snippets:
      base_path: !relative $config_dir
      check_paths: true
validation:
  omitted_files: warn
  anchors: warn
not_in_nav: domains/*.md
nav:
  - Tutorial: index.md
  - How to:
      - Guard a product's edits: product.md
      - Find a policy for a request: cookbook.md
      - Have a model write the policy: planner.md
      - Guard a coding agent: agents.md
      - Gate a repository: repository.md
      - Measure a model: relay.md
      - Write a domain: plugins.md
  - Reference:
      - Documents: documents.md
      - The score: score.md
      - The guard: guard.md
      - Selectors: selectors.md
      - Rules: rules.md
      - Conversions: conversions.md
      - Domains: domains/index.md
      - Office files: office.md
      - Objects: objects.md
      - Integrations: integrations.md
      - The report: report.md
      - Command line: cli.md
      - API: api.md
      - The kit: kit.md
  - Background:
      - Limits: limits.md
      - Performance: performance.md
      - Other tools: alternatives.md
      - Architecture: architecture.md
