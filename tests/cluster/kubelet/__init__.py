"""Runs a test cluster's bound pods as local processes, in place of a kubelet.

Every image is this machine's /usr and /etc, read-only. Not modelled: entry points, users, limits,
probes, hooks, restarts, volumes that change, one container seeing another's processes, and
`kubectl logs` and `exec`.
"""
