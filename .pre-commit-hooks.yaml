- id: tronc
  name: tronc validate
  description: Checks Tron and PaaSTA job configs. Needs tronc on the PATH.
  language: system
  entry: tronc validate
  files: '(\.ya?ml|\.json|(^|/)\.tronc\.ini)$'
  # tronc runs in parallel by itself, and reports a fault in a shared file once.
  require_serial: true
