"""The Celery app. `worker.process` gives it its one task, which is to look for work in the database."""

import ssl

from celery import Celery
from django.conf import settings

# Without its Django fix-up, which would load every view into each worker.
app = Celery("linkwright", broker=settings.CELERY_BROKER_URL, fixups=[])
app.conf.update(
    task_ignore_result=True,
    # A solo worker fetches nothing while it works, so it needs no limit. With one, a message that could not
    # be acknowledged because Redis was down would use up the limit, and the worker would never listen again.
    worker_prefetch_multiplier=0,
    broker_connection_max_retries=None,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)
if settings.CELERY_BROKER_URL.lower().startswith("rediss://"):
    # Kombu would accept any certificate. Options in the URL, such as `ssl_ca_certs`, replace this one, and
    # the Redis client's own default then has the certificate and its host name checked.
    app.conf.broker_use_ssl = {"ssl_cert_reqs": ssl.CERT_REQUIRED}
if settings.EMBEDDED_BROKER:
    from kombu.transport.sqlalchemy import Transport

    # Short enough to feel immediate. As a transport option it would be passed to SQLAlchemy and refused.
    Transport.polling_interval = 0.15
else:
    # A page that queues a job must not hang on a broker that is down.
    app.conf.broker_transport_options = {
        "socket_connect_timeout": 2,
        "socket_timeout": 5,
        "socket_keepalive": True,
        "max_retries": 0,
    }
