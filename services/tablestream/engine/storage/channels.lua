-- Functions for scripts that publish. See channels.py.

-- Publishes on a channel of release 0.1.0, if a replica of that release listens: on this node, or `elsewhere`.
local function publish_legacy(channel, elsewhere, message)
  if elsewhere == '1' or redis.call('PUBSUB', 'NUMSUB', channel)[2] > 0 then
    redis.call('PUBLISH', channel, message)
  end
end

-- Publishes chat or presence. The script's last ARGV are those of `Channels.notice_arguments`.
local function publish_notice(message)
  local channel, legacy, elsewhere = unpack(ARGV, #ARGV - 2)
  redis.call('SPUBLISH', channel, message)
  publish_legacy(legacy, elsewhere, message)
end
