FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 NUMBA_CACHE_DIR=/var/cache/linkwright LINKWRIGHT_HOME=/data
# Any user id may write to both folders. What Linkwright then stores in /data is private to that id.
RUN useradd --create-home --uid 10001 linkwright && install -d -m 1777 -o linkwright /data $NUMBA_CACHE_DIR

COPY requirements.txt /source/
RUN pip install -r /source/requirements.txt
COPY . /source
RUN pip install --no-deps /source && rm -r /source

USER 10001
WORKDIR /data
# Numba reads compiled loops only from a folder that it could also write to.
RUN linkwright warm-up && chmod -R a+rwX $NUMBA_CACHE_DIR

VOLUME /data
EXPOSE 8000
CMD ["linkwright", "serve", "--host", "0.0.0.0"]
