title: Log in with a key
summary: Get from your laptop into the cluster, first with a password and then with an SSH key.
level: beginner
minutes: 25
objectives:
  - Log in with ssh, and tell which machine a prompt belongs to
  - Make a key with a passphrase, and install its public half
  - Use ssh-agent and ~/.ssh/config to log in with one short line
panels: [files]
cluster: workshop
on_site: whole
login_names: [hpc.example.org]
laptop: {password: "{{ password }}"}
inspect: ["*id_*"]

vary:
  number: {between: [10, 99]}
  animal: {one_of: [heron, lynx, otter, stoat, wren]}
  password: animal + text(number)
  alias: {one_of: [hpc, big, uni, work]}

measures:
  entered: "[login for login in cluster.logins if login.origin == 'laptop']"
  by_key: "[login for login in entered if login.method == 'publickey']"
  locked: "[login.key for login in by_key if login.passphrase]"
  leaked: "[file.path for file in files if 'PRIVATE KEY' in file.text]"

checks:
  - name: first
    title: You opened a shell on the login node
    require:
      - {that: any(entered.terminal), otherwise: You have not logged in yet.}
    hints:
      - Nothing shows while you type a password. Type it and press Enter.
      - Without a name and @ before the host, ssh tries your laptop's user name, which the cluster does not know.
  - name: key
    title: You logged in with a key that has a passphrase
    points: 2
    require:
      - {that: by_key, otherwise: No login has used a key yet.}
      - that: locked
        otherwise: >-
          No login has asked for your key's passphrase. If it has none, add one with ssh-keygen -p.
          If the agent holds it, run ssh-add -D and log in once more.
      - that: not leaked
        otherwise: "{{ first(leaked) }} on the cluster is a private key. Remove it, as only the public half belongs there."
    hints:
      - Run `ssh-keygen` and `ssh-copy-id` on the laptop. If the prompt says {{ site.login }}, type `exit` first.
  - name: agent
    title: The agent supplied that key
    require:
      - that: any(login.agent and login.key in locked for login in by_key)
        otherwise: No login has taken a key with a passphrase from the agent yet.
    hints:
      - "`ssh-add -l` lists the keys that the agent holds."
  - name: alias
    title: ssh {{ alias }} logs you in
    require:
      - that: alias in by_key.alias
        otherwise: You have not logged in with your key by the name {{ alias }} yet.
    hints:
      - The file belongs on the laptop. `ssh -G {{ alias }}` shows what ssh has read from it.
