image: probe
tag: latest
word: default
auth: {}
