# The echo provider answers with its prompt, so this runs offline. Put your own prompt and provider in their place.
prompts: ["{{reply}}"]
providers: [echo]
defaultTest:
  vars:
    name: prices.csv
    original: "id,item,price\n1,rope,4.50\n2,oar,61\n3,cleat,7.25\n"
    allow: row[id=2]/price
  assert:
    - type: python
      value: file://promptfoo_assert.py
tests:
  - description: passes
    vars: {reply: "id,item,price\n1,rope,4.50\n2,oar,64\n3,cleat,7.25\n"}
  - description: fails, for the dropped row
    vars: {reply: "id,item,price\n1,rope,4.50\n2,oar,64\n"}
