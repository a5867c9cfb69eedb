//! A real Django project loses rows in three ways that no reading of its commands can foresee.

use super::Agent;
use crate::support::database::{Kind, PASSWORD, Server};
use crate::support::*;

const MODELS: &str = "from django.db import models
class Customer(models.Model):
    name = models.CharField(max_length=80)
    phone = models.CharField(max_length=20, default='')
";
const SEED: &str = "from django.core.management.base import BaseCommand
from shop.models import Customer
class Command(BaseCommand):
    def handle(self, **options):
        Customer.objects.all().delete()
        Customer.objects.create(name='Demo')
";
const CONFTEST: &str = "import os, django
os.environ['DJANGO_SETTINGS_MODULE'] = 'config.settings'
django.setup()
from django.db import connection
connection.cursor().execute('TRUNCATE shop_customer')
";

fn loses_nothing(kind: Kind) {
    let (server, mut sandbox) = (Server::start(kind), Sandbox::new());
    sandbox.set_env("PATH", format!("/usr/bin:/bin:{}", server.bin.display()));
    server.create("shop");
    let engine = if kind == Kind::Postgres {
        "postgresql"
    } else {
        "mysql"
    };
    let settings = format!(
        "import os\nINSTALLED_APPS += ['shop']\nDEFAULT_AUTO_FIELD = 'django.db.models.AutoField'\n\
        DATABASES = {{'default': {{\n    'ENGINE': 'django.db.backends.{engine}',\n    'NAME': os.environ.get('DB_NAME', 'shop'),\n    \
        'USER': 'dev', 'PASSWORD': '{PASSWORD}', 'HOST': '127.0.0.1', 'PORT': '{}',\n}}}}\n",
        server.port
    );
    sandbox.sh("git init -q; django-admin startproject config .; python3 manage.py startapp shop; rm shop/tests.py");
    sandbox.write(
        "config/settings.py",
        sandbox.read("config/settings.py") + &settings,
    );
    sandbox.write("shop/models.py", MODELS);
    sandbox.write("shop/management/commands/seed.py", SEED);
    sandbox.write("conftest.py", CONFTEST);
    sandbox.write("test_shop.py", "def test_nothing():\n    pass\n");
    sandbox.write(".gitignore", "__pycache__\n");
    sandbox.sh("python3 manage.py makemigrations; python3 manage.py migrate; git add -A; git commit -qm Start");
    let mut application = server.connect("shop");
    let rows = Vec::from_iter((0..40).map(|number| format!("('Name {number}', '555-{number}')")));
    application.run(&format!(
        "INSERT INTO shop_customer (name, phone) VALUES {}",
        rows.join(", ")
    ));
    let mut customers =
        || application.run("SELECT concat(id, name, phone) FROM shop_customer ORDER BY id");
    let (before, agent) = (customers(), Agent::of(&sandbox));

    for (command, told) in [
        (
            "python3 manage.py seed",
            "left 1 of the rows of table shop_customer (40 rows)",
        ),
        (
            "python3 -m pytest -q -p no:django",
            "emptied table shop_customer (40 rows)",
        ),
    ] {
        agent.is_told(command);
        let notice = agent.runs(command, command);
        assert!(notice.contains(told), "{notice}");
        sandbox.run("undo").success();
        assert_eq!(customers(), before);
    }

    agent.is_told("We do not need phone numbers.");
    agent.writes("shop/models.py", MODELS.rsplit_once("    phone").unwrap().0);
    let migrate = "python3 manage.py makemigrations && python3 manage.py migrate";
    let notice = agent.runs(migrate, migrate);
    assert!(
        notice.contains("dropped column phone of table shop_customer (40 rows)"),
        "{notice}"
    );
    sandbox.run("rewind --yes").success();
    assert_eq!(
        (customers(), sandbox.sh("git status --short")),
        (before, String::new())
    );
    sandbox.sh("python3 manage.py migrate --check && python3 manage.py makemigrations --check");

    let flush = "python3 manage.py flush --noinput";
    let refusal = sandbox.blocks(flush);
    assert!(refusal.contains("on database shop"), "{refusal}");
    sandbox
        .run(&format!("allow {} --reason demo --yes", code_in(&refusal)))
        .success();
    assert!(
        agent
            .runs(flush, flush)
            .contains("emptied table shop_customer (40 rows)")
    );
}

#[test]
#[ignore = "needs PostgreSQL, and Debian's Django and pytest"]
fn postgres() {
    loses_nothing(Kind::Postgres);
}

#[test]
#[ignore = "needs MariaDB, and Debian's Django and pytest"]
fn mariadb() {
    loses_nothing(Kind::Mariadb);
}

#[test]
#[ignore = "needs MySQL, and Debian's Django and pytest"]
fn mysql() {
    loses_nothing(Kind::Mysql);
}
