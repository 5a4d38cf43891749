# The release that the tests use: short waits, and the opt-in parts turned on.
crds: {install: false}
podRetention: 1s
startupDeadline: 75s
podLauncher: {enabled: true}
controller: {resync: 10s}
