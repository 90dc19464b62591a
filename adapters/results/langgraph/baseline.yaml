version: 1
failures: []
