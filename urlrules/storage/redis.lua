-- The Redis store's atomic steps. ARGV: the crawl's key prefix, the step, its arguments as JSON.
--
--   <prefix>queue:<host>  a stream with the consumer group "workers"; a claim is a pending entry
--   <prefix>pace:<host>   a hash: limit, delay, resumes
--   <prefix>ready         hosts that may have work and room, by the time of their next turn
--   <prefix>busy          hosts that have pending entries
--   <prefix>later         retries, as "<host> <key>", by the time they are due
--   <prefix>commit:<id>   the number of a worker's last commit, for when the reply is lost
local prefix, step, args = ARGV[1], ARGV[2], cjson.decode(ARGV[3])
local call, null = redis.call, cjson.null

if call('EXISTS', prefix .. 'version') == 0 then
  return redis.error_reply('the crawl is no longer there')
end

local clock = call('TIME')
local now = clock[1] + clock[2] / 1e6

local function wake(host)
  call('ZADD', prefix .. 'ready', 'NX', now, host)
end

local function push(host, key)
  local stream = prefix .. 'queue:' .. host
  if call('SADD', prefix .. 'hosts', host) == 1 then
    call('XGROUP', 'CREATE', stream, 'workers', '0', 'MKSTREAM')
  end
  call('XADD', stream, '*', 'key', key)
  wake(host)
end

local function pending(host)
  return call('XPENDING', prefix .. 'queue:' .. host, 'workers')[1]
end

local function lend(claims, host, entries, limit)
  for _, entry in ipairs(entries) do
    claims[#claims + 1] = {entry[2][2], host, entry[1], limit}
  end
end

local function clear(name)
  call('UNLINK', prefix .. name)
  if name ~= 'urls' then return end
  for _, host in ipairs(call('SMEMBERS', prefix .. 'hosts')) do
    call('UNLINK', prefix .. 'queue:' .. host, prefix .. 'pace:' .. host)
  end
  for _, part in ipairs({'counters', 'outbox', 'hosts', 'ready', 'busy', 'later'}) do
    call('UNLINK', prefix .. part)
  end
end

local steps = {}

function steps.commit()
  for _, read in ipairs(args.read) do
    if (call('HGET', prefix .. read[1], read[2]) or null) ~= read[3] then return false end
  end
  for name, value in pairs(args.read_counters) do
    if tonumber(call('HGET', prefix .. 'counters', name) or 0) ~= value then return false end
  end
  call('SET', prefix .. 'commit:' .. args.worker, args.number, 'EX', 86400)
  for _, name in ipairs(args.clears) do clear(name) end
  for name, writes in pairs(args.writes) do
    for key, value in pairs(writes) do
      if value == null then
        call('HDEL', prefix .. name, key)
      else
        call('HSET', prefix .. name, key, value)
      end
    end
  end
  for name, count in pairs(args.counts) do
    if call('HINCRBY', prefix .. 'counters', name, count) == 0 then
      call('HDEL', prefix .. 'counters', name)
    end
  end
  for key, depth in pairs(args.outbox) do
    if depth == null then
      call('ZREM', prefix .. 'outbox', key)
    else
      call('ZADD', prefix .. 'outbox', depth, key)
    end
  end
  for _, claim in ipairs(args.acks) do
    call('XACK', prefix .. 'queue:' .. claim[2], 'workers', claim[3])
    call('XDEL', prefix .. 'queue:' .. claim[2], claim[3])
    wake(claim[2])
  end
  for _, row in ipairs(args.pushes) do
    if row[4] > 0 then
      call('ZADD', prefix .. 'later', now + row[4], row[1] .. ' ' .. row[3])
    else
      push(row[1], row[3])
    end
  end
  return true
end

function steps.claim()
  local ready, later = prefix .. 'ready', prefix .. 'later'
  for _, retry in ipairs(call('ZRANGEBYSCORE', later, '-inf', now, 'LIMIT', 0, 1000)) do
    push(string.match(retry, '^(%S+) (.*)$'))
    call('ZREM', later, retry)
  end
  local claims = {}
  while #claims < args.count do
    local turn = call('ZRANGE', ready, 0, 0, 'WITHSCORES')
    local host = turn[1]
    if not host or tonumber(turn[2]) > now + 1e-3 then break end
    local pace = call('HMGET', prefix .. 'pace:' .. host, 'limit', 'delay', 'resumes')
    local limit, delay = tonumber(pace[1]) or args.limit, tonumber(pace[2]) or args.delay
    local resumes = tonumber(pace[3]) or 0
    if resumes > now then
      call('ZADD', ready, math.max(resumes, now + 2e-3), host)
    else
      local got = call('SISMEMBER', prefix .. 'hosts', host) == 1 and pending(host) < limit
        and call('XREADGROUP', 'GROUP', 'workers', args.worker, 'COUNT', 1,
          'STREAMS', prefix .. 'queue:' .. host, '>')
      if got then
        lend(claims, host, got[1][2], limit)
        call('SADD', prefix .. 'busy', host)
        -- To the back of the line, so that the hosts take turns.
        call('ZADD', ready, now + 1e-6 * math.min(#claims, 500), host)
        if delay > 0 then call('HSET', prefix .. 'pace:' .. host, 'resumes', now + delay) end
      else
        call('ZREM', ready, host)
      end
    end
  end
  local wait = null
  for _, set in ipairs({ready, later}) do
    local due = tonumber(call('ZRANGE', set, 0, 0, 'WITHSCORES')[2])
    if due and due > now + 1e-3 and (wait == null or due - now < wait) then wait = due - now end
  end
  return {claims = claims, wait = wait}
end

function steps.renew()
  for _, claim in ipairs(args.claims) do
    -- It fails where the queue has been cleared since.
    redis.pcall('XCLAIM', prefix .. 'queue:' .. claim[2], 'workers', args.worker, 0, claim[3],
      'JUSTID')
  end
  local claims = {}
  for _, host in ipairs(call('SMEMBERS', prefix .. 'busy')) do
    if pending(host) == 0 then
      call('SREM', prefix .. 'busy', host)
    elseif now > args.back_since + args.lease then
      local taken = call('XAUTOCLAIM', prefix .. 'queue:' .. host, 'workers', args.worker,
        args.lease * 1000, '0-0')
      lend(claims, host, taken[2], 1)
    end
  end
  return {claims = claims, wait = null}
end

function steps.pace()
  local pace = prefix .. 'pace:' .. args.host
  if args.limit ~= null then call('HSET', pace, 'limit', args.limit) end
  if args.delay ~= null then call('HSET', pace, 'delay', args.delay) end
  local resumes = tonumber(call('HGET', pace, 'resumes')) or 0
  call('HSET', pace, 'resumes', args.pause >= 0 and math.max(resumes, now + args.pause) or 0)
  call('ZADD', prefix .. 'ready', now, args.host)
  return true
end

return {cjson.encode(steps[step]()), call('HGETALL', prefix .. 'counters')}
