"""What Django's storage API can't do with an S3 bucket."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files.storage import default_storage

MAX_CHECK_SECONDS = 2  # A load balancer is waiting for the answer.


def remove(folder: str) -> None:
    """Remove all that can be. Like a folder on a disk, it raises `OSError` if anything is left."""
    refusal = None
    try:
        for removal in _removals(folder):
            try:
                removal()
            except ClientError as error:
                refusal = error
    except (BotoCoreError, ClientError) as error:
        refusal = error
    if refusal:
        raise OSError(f"The bucket still holds some of {folder}.") from refusal


def _removals(folder: str) -> Iterator[Callable[[], object]]:
    storage: Any = default_storage
    prefix = f"{folder}/"
    for stored in storage.bucket.objects.filter(Prefix=folder):
        if stored.key == folder or stored.key.startswith(prefix):  # It may name a single file.
            yield stored.delete
    # A process that is killed while it saves a large file leaves parts, which no listing of files shows.
    client = storage.connection.meta.client
    for page in client.get_paginator("list_multipart_uploads").paginate(
        Bucket=storage.bucket_name, Prefix=prefix
    ):
        for upload in page.get("Uploads", []):
            which = {"Bucket": storage.bucket_name, "Key": upload["Key"], "UploadId": upload["UploadId"]}
            yield partial(client.abort_multipart_upload, **which)


def answers() -> bool:
    """Whether the bucket exists and accepts the keys."""
    storage: Any = default_storage
    try:
        _impatient_client().head_bucket(Bucket=storage.bucket_name)
    except (BotoCoreError, ClientError):
        return False
    return True


@cache
def _impatient_client() -> Any:
    once = {"total_max_attempts": 1}
    config = Config(connect_timeout=MAX_CHECK_SECONDS, read_timeout=MAX_CHECK_SECONDS, retries=once)
    return boto3.Session().client("s3", config=config)
