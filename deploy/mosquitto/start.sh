#!/bin/sh
# Runs Mosquitto with hatgame's ACL.
#   MQTT_SERVER_PASSWORD   for the user hatgame-server
#   MQTT_USERS             everyone else, as "name:password name:password"
#   MQTT_BIND, MQTT_PORT   by default 127.0.0.1 and 1883
#   MQTT_ACL               a file to use in place of ./acl
#   MQTT_CERT, MQTT_KEY    files, for TLS
set -euf
here=$(cd "$(dirname "$0")" && pwd)
umask 077
work=$(mktemp -d)

# MQTT_USERS is split at spaces on purpose.
printf '%s\n' "hatgame-server:${MQTT_SERVER_PASSWORD:?}" ${MQTT_USERS:-} >"$work/passwords"
mosquitto_passwd -U "$work/passwords"
cp "${MQTT_ACL:-$here/acl}" "$work/acl"
{
  cat "$here/mosquitto.conf"
  echo "user $(id -un)"
  echo "password_file $work/passwords"
  echo "acl_file $work/acl"
  echo "listener ${MQTT_PORT:-1883} ${MQTT_BIND:-127.0.0.1}"
  if [ -n "${MQTT_CERT:-}" ]; then
    echo "certfile $MQTT_CERT"
    echo "keyfile ${MQTT_KEY:?}"
  fi
} >"$work/mosquitto.conf"

PATH=$PATH:/usr/sbin exec mosquitto -c "$work/mosquitto.conf"
