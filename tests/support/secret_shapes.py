"""Made-up ways to write a secret, and text that only looks like one. `§` stands for the secret."""

PASSWORD_SHAPES = r"""
export DB_PASSWORD=§
SMTP_PASS=§ npm start
  adminPassword: §
db.password = §
master_password      = "§"
{"user": "ops", "passwd": "§"}
curl -d "{\"password\":\"§\"}" localhost
$config['db']['password'] = '§';
define('DB_PASSWORD', '§');
os.environ["MAIL_PASSWORD"] = "§"
source.setPassword("§");
password: SecretStr = SecretStr("§")
const password: string = '§';
<db-password>§</db-password>
<add key="SmtpPassword" value="§" />
- name: REDIS_PASSWORD⏎  value: "§"
| Password | § |
| Benutzer | Passwort |⏎|---|---|⏎| ops | § |
Test account: `ops` / `§`
Use ops / § to log in.
<tr><th>User</th><th>Password</th></tr>⏎<tr><td>ops</td><td>§</td></tr>
echo -n § | systemd-creds encrypt - db.cred
echo '§' | gpg --batch --passphrase-fd 0 -d db.gpg
heroku config:set MAIL=§
**Password**: `§`
Password:⏎§
ENV ROOT_PASSWORD §
requirepass §
machine git.example login ops password §
Host=db;Username=app;Password=§;Pooling=true
jdbc:mysql://db/shop?user=app&password=§&ssl=true
amqps://app:§@broker.example/vhost
app:§@tcp(db:3306)/shop
db.example:5432:shop:app:§
sshpass -p '§' scp a b
mysqldump -u root -p§ shop
redis-cli -h cache -a § ping
curl -s -u ops:§ https://example.test
sqlcmd -S db -U sa -P '§'
az login --service-principal \⏎  -u app -p §
keytool -list -storepass §
psql --password §
echo '§' | sudo -S true
htpasswd -bc .htpasswd ops §
openssl pkcs12 -export -passout pass:§
CREATE USER app IDENTIFIED BY '§';
ALTER ROLE app WITH PASSWORD '§';
requests.get(url, auth=("ops", "§"))
rememo purge § --yes
The password for the reporting replica is § so try again.
I changed the root password to §.
Use § as the admin password.
creds are ops / §
log in as ops with §
pw: §
Das Datenbankpasswort lautet §.
Le mot de passe du serveur est §
La contraseña es §, gracias
A senha do banco é §
Пароль от базы: §
数据库密码是§，请连接
パスワードは§です
비밀번호는 §입니다
⏎| user | password | role |⏎|---|:--|---|⏎| ann | (ask Bo) | owner |⏎| bo | `§` | guest |⏎
⏎+----+--------+⏎| id | passwd |⏎+----+--------+⏎|  1 | § |⏎
⏎| # | E-mail / login | Password | Admin? |⏎|--|--|--|--|⏎| 1 | bo | § | yes |⏎
⏎| Env. | Password (temporary) |⏎|--|--|⏎| qa | § |⏎
⏎email,password⏎ann@shop.test,§⏎
⏎LOGIN    PASSWORD⏎ann      §⏎
The seeded user is `ann@shop.test` / `§`.
gh secret set MAILER <<EOF⏎§⏎EOF
You can log in with `admin` / `§`.
Sign in as **ann@shop.test** / **§**
The new password for the replica:⏎⏎```text⏎§⏎```
echo -n '§' | gh secret set DEPLOY
printf '%s' "§" | npx wrangler secret put MAILER
gh secret set MAILER --body '§'
vercel env add MAILER production <<< "§"
"""

KEY_SHAPES = r"""
STRIPE_KEY=§
API_TOKEN_STAGING=§
client_secret: §
"accessToken": "§",
X-Api-Key: §
Authorization: Token §
curl -H 'Authorization: Bearer §'
Set-Cookie: remember=§; HttpOnly
//registry.example/:_authToken=§
aws configure set aws_secret_access_key §
https://api.example/v1/items?key=§&page=2
https://store.example/blob?sv=2&sig=§
https://§@errors.example/42
https://chat.example/hooks/§
tool --api-key §
Here is the deploy token §
The API key for the mailer is §.
Токен: §
密钥：§
https://rpc.example/v3/§
wss://eu.node.example/§/
I generated a signing secret for you.⏎⏎```⏎§⏎```
Generated with openssl:⏎```⏎§⏎```
Your token, which is shown only once:⏎§
kubectl create secret generic mailer --from-literal=url=§
vault kv put kv/shop mailer="§"
dotnet user-secrets set "Mailer:Login" "§"
aws ssm put-parameter --name /shop/mailer --value §
"""

LOOKALIKES = r"""
password: SecretStr
password: str | None = None
password = getpass.getpass()
user, password = auth[0], auth[1]
self.password = password
password: req.body.password,
if password == confirmation:
bcrypt.hashpw(password, bcrypt.gensalt(12))
PASSWORD_MIN_LENGTH = 12
DB_PASSWORD=${DB_PASSWORD}
DB_PASSWORD=<ask the team>
DB_PASSWORD_FILE=/run/secrets/db2
POSTGRES_PASSWORD=changeme
password: "{{ vault_db_password }}"
password:⏎  secretKeyRef: db
"password": "Mot de passe"
"password_hint": "At least 8 characters"
<input type="password" name="password" />
Password: see the vault, under shop.
Wrong password: retrying
The password is stored as an argon2id hash.
The password is optional.
The password must be 8-64 characters, as AUTH-142 says.
Reset the password for user123 in reset_v2.py:40.
The password reset broke in 4f9d2c1e.
密码使用SHA-256加密
mysql -u root -p shop
docker run -u 1000:1000 -p 8080:80 app
mkdir -p build/x86_64 && ssh -p 2222 ops@host
curl -u "$USER:$TOKEN" https://example.test
postgres://user:password@localhost/db
--- PASS: TestLogin401 (0.02s)
--pass: #34d399;
OLDPWD=/home/ops/app2
max_tokens=4096, input_tokens: 19619.6k
token = lexer.next_token()
next_page_token: CiAKGjBpNDd2Nmp2Zml2cXRwYjBp
SORT_KEY=created_at
key: 16c6ba11-c97e-41dc-93e7-5e61e0b2fc51
signing_key: Ed448PrivateKey
API_KEY_HEADER = "X-Api-Key"
secret_id: 5f2b8c1d9e3a4b6c7d8e9f0a1b2c3d4e
The key change is in 0123456789abcdef0123456789abcdef01234567.
Authorization: Bearer <token>
"integrity": "sha512-Kq3vXb8Rt1LmZp0Yw7NcHd5Gf2Js9AeUo4Ii6TxVn8Bq3vXb8Rt1Lm=="
request id req_011CVb8Rt1LmZp0Yw7NcHd5Gf2Js9AeU
session: ses_4Kq3vXb8Rt1LmZp0Yw7NcHd5Gf2Js9
| field | type |⏎|---|---|⏎| password | text |⏎| address2 | text |
| user | password |⏎|---|---|⏎| ann | hashed |
https://api.example/v1/orders/5f2b8c1d9e3a4b6c7d8e9f0a1b2c3d4e
https://gist.example/ann/5f2b8c1d9e3a4b6c7d8e9f0a1b2c3d4e
https://api.example/v2/reconciliation-reports
Reset the password with:⏎```⏎scripts/reset2.sh⏎```
The token bug came with commit:⏎```⏎0123456789abcdef0123456789abcdef01234567⏎```
kubectl create secret tls shop-tls-2025 --cert=tls.crt -n team2
gh secret set AWS_S3_KEY2 --repo acme/shop2 < key.txt
echo "$MAILER" | gh secret set MAILER
  src/auth.py::check_password: s1-3fa9c1b2aa-8d04e7c95b
"""


def lines(block):
    return [line.replace("⏎", "\n") for line in block.strip("\n").split("\n")]
