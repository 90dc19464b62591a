name: Sandbox
description: Lets an Ubuntu runner start real runtimes in namespaces of their own.
runs:
  using: composite
  steps:
    - uses: actions/setup-node@v6
      with:
        node-version: 22
    - shell: bash
      run: |
        sudo apt-get update
        sudo apt-get install --yes bubblewrap
        sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
