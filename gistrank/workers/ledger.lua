-- The ledger's steps. Each is atomic, and safe to repeat when its reply was lost.
-- KEYS[1] is the ledger's prefix; ARGV holds the step's name, its arguments as JSON, then any payloads.
-- docs/workers.md describes the keys. A payload is never parsed here: Lua has no 64-bit integers.

local FORMAT = 1
local prefix, given = KEYS[1], cjson.decode(ARGV[2])
local clock = redis.call('TIME')
local now = clock[1] + math.floor(clock[2] / 1000) / 1000

local function call(command, key, ...)
  return redis.call(command, prefix .. key, ...)
end

local function get(key, field)
  local text = call('HGET', key, field)
  return text and cjson.decode(text)
end

local function count(key, field)
  return tonumber(call('HGET', key, field) or 0)
end

local function add(key, field, amount)
  return call('HINCRBY', key, field, string.format('%d', amount))
end

local function each(key)
  local flat, place = call('HGETALL', key), -1
  return function()
    place = place + 2
    return flat[place], flat[place + 1]
  end
end

local function enqueue(id, batch, payload)
  batch.bytes = #payload
  call('HSET', 'payloads', id, payload)
  call('HSET', 'batches', id, cjson.encode(batch))
  call('ZADD', 'ready', batch.place, id)
  add('meta', 'bytes', batch.bytes)
end

local function dequeue(id, batch)
  for _, key in ipairs({ 'payloads', 'batches', 'leases' }) do call('HDEL', key, id) end
  call('ZREM', 'ready', id)
  add('meta', 'bytes', -batch.bytes)
end

local function list_document(job, number, document)
  add('meta', 'listed', call('HSET', 'job:' .. job .. ':documents', number, cjson.encode(document)))
end

local function forget_failure(key)
  add('meta', 'bytes', -call('HSTRLEN', 'failed', key))
  call('HDEL', 'failed', key)
  call('HDEL', 'failures', key)
  return call('ZREM', 'failure-times', key)
end

-- Whether a write takes a failure's place. Versions of different kinds cannot be compared.
local function replaces(write, failure)
  if write.kind == failure.kind then return write.version >= failure.version end
  return write.accepted >= failure.accepted
end

-- Put a leased batch back. With a cause it has crashed, and its documents are tried one by one from now on.
local function release(id, cause)
  local batch = get('batches', id)
  call('HDEL', 'leases', id)
  if not cause then
    return call('ZADD', 'ready', add('meta', 'places', 1), id)
  end
  local payload, number = call('HGET', 'payloads', id), 0
  dequeue(id, batch)
  local whole = batch.documents == 1
  batch.crashes, batch.cause, batch.documents = batch.crashes + 1, cause, 1
  for line in string.gmatch(payload, '[^\n]+') do
    number = number + 1
    enqueue(whole and id or string.format('%s.%03d', id, number), batch, line)
  end
end

local steps = {}

function steps.submit()
  local job, size = 'job:' .. given.job, 0
  if count(job, 'accepted') > given.first then return 'accepted' end
  if count(job, 'accepted') < given.first then return 'lost' end
  for place = 3, #ARGV do size = size + #ARGV[place] end
  local held = count('meta', 'bytes')
  if given.max_bytes and size > 0 and held > 0 and held + size > given.max_bytes then
    call('HSET', 'meta', 'refused', size)
    return count('meta', 'pending') > 0 and 'full' or 'full of failures'
  end
  call('HSET', 'meta', 'format', FORMAT, 'refused', 0)
  if call('HSETNX', job, 'created', now) == 1 then call('ZADD', 'jobs', now, given.job) end
  for place, documents in ipairs(given.sizes) do
    local batch = { job = given.job, documents = documents, accepted = now, crashes = 0 }
    batch.place = add('meta', 'places', 1)
    -- Named after its job: a counter would start again in a Redis that has lost its data.
    enqueue(string.format('%s-%d', given.job, count(job, 'accepted')), batch, ARGV[place + 2])
    add(job, 'accepted', documents)
    add(job, 'pending', documents)
    add('meta', 'pending', documents)
  end
  for place, document in ipairs(given.listed) do list_document(given.job, given.first + place - 1, document) end
  for _, failure in ipairs(given.retried) do
    if call('HGET', 'failures', failure[1]) == failure[2] then forget_failure(failure[1]) end
  end
  call('ZREM', 'finished', given.job)
  if count(job, 'pending') == 0 then call('ZADD', 'finished', now, given.job) end
  return 'accepted'
end

-- Lease the oldest batches, but no more than a process's share of them. One that has crashed goes alone.
function steps.claim()
  local claimed, documents, bytes = {}, 0, 0
  local function take(id)
    table.insert(claimed, { id, call('HGET', 'batches', id), call('HGET', 'payloads', id) })
  end
  for id, text in each('leases') do
    local lease = cjson.decode(text)
    if lease.worker == given.worker and lease.process == given.process then take(id) end
  end
  if #claimed > 0 then return claimed end
  local processes = 0
  for _, text in each('workers') do processes = processes + cjson.decode(text).processes end
  local share = math.floor(call('ZCARD', 'ready') / math.max(processes, 1))
  for _, id in ipairs(call('ZRANGE', 'ready', 0, math.max(math.min(share, given.documents), 1) - 1)) do
    local batch = get('batches', id)
    documents, bytes = documents + batch.documents, bytes + batch.bytes
    if #claimed > 0 and (batch.crashes > 0 or documents > given.documents or bytes > given.bytes) then break end
    call('ZREM', 'ready', id)
    local lease = { worker = given.worker, process = given.process, since = now, bytes = batch.bytes }
    call('HSET', 'leases', id, cjson.encode(lease))
    call('HSET', 'job:' .. batch.job, 'started', 1)
    take(id)
    if batch.crashes > 0 then break end
  end
  return claimed
end

-- Record how each document of a batch ended. The batch that ends its job waits for a refresh of the store.
function steps.settle()
  local batch = get('batches', given.batch)
  if not batch then return 'settled' end
  local job = 'job:' .. batch.job
  local last = count(job, 'pending') == batch.documents
  if last and not given.refreshed then return 'refresh' end
  dequeue(given.batch, batch)
  local payload = 2
  for _, write in ipairs(given.results) do
    local failed, outdated = write.status == 'failed', false
    write.accepted = batch.accepted
    for _, kind in ipairs(failed and { write.kind } or { 'sender', 'clock' }) do
      local failure = get('failures', kind .. ':' .. write.id)
      if failure and replaces(write, failure) then
        forget_failure(kind .. ':' .. write.id)
      elseif failure then
        outdated = true
      end
    end
    if failed then payload = payload + 1 end
    if failed and not outdated then
      local key = write.kind .. ':' .. write.id
      write.job, write.failed_at = batch.job, now
      call('HSET', 'failed', key, ARGV[payload])
      call('HSET', 'failures', key, cjson.encode(write))
      call('ZADD', 'failure-times', now, key)
      add('meta', 'bytes', #ARGV[payload])
    end
    for _, name in ipairs(write.counts) do add(job, name, 1) end
    local told = write.cause ~= '' and (failed or call('HLEN', job .. ':documents') < given.max_told)
    if told or write.number < given.max_listed then
      local document = { id = write.id, origin = write.origin, status = write.status, cause = write.cause }
      list_document(batch.job, write.number, document)
    end
  end
  add(job, 'pending', -batch.documents)
  add('meta', 'pending', -batch.documents)
  if last then call('ZADD', 'finished', now, batch.job) end
  local second = math.floor(now)
  add('rate', second, batch.documents)
  call('HSETNX', 'rate', 'since:' .. second, now - given.seconds)
  return 'settled'
end

function steps.release()
  for id, text in each('leases') do
    local lease = cjson.decode(text)
    if lease.worker == given.worker and (not given.process or lease.process == given.process) then
      release(id, given.cause)
    end
  end
end

local function forget_worker(worker)
  call('HDEL', 'workers', worker)
  call('HDEL', 'troubles', worker)
end

local function forget_old_jobs()
  for _ = 1, 1000 do
    local oldest = call('ZRANGE', 'finished', 0, 0, 'WITHSCORES')
    local id, age = oldest[1], now - (oldest[2] or now)
    local crowded = count('meta', 'listed') + 5 * call('ZCARD', 'finished') > given.max_records
    if not id or age < (crowded and given.least_age or given.max_age) then return end
    call('ZREM', 'finished', id)
    call('ZREM', 'jobs', id)
    add('meta', 'listed', -call('HLEN', 'job:' .. id .. ':documents'))
    call('DEL', 'job:' .. id, prefix .. 'job:' .. id .. ':documents')
  end
end

-- A worker's heartbeat. With `reap`, the batches of dead workers go back. Gives the worker's own leases.
function steps.sweep()
  -- First a command that a full Redis allows: after one write, it lets the script finish.
  call('HDEL', 'workers', given.worker.id)
  given.worker.expires = now + given.lease_seconds
  call('HSET', 'workers', given.worker.id, cjson.encode(given.worker))
  if given.address then redis.call('HSETNX', given.addresses, given.address, prefix) end
  local own = {}
  for id, text in each('leases') do
    local lease = cjson.decode(text)
    local worker = get('workers', lease.worker)
    if lease.worker == given.worker.id then
      table.insert(own, { lease.process, math.floor(1000 * (now - lease.since)), lease.bytes })
    elseif given.reap and (not worker or worker.expires < now) then
      release(id, not (worker and worker.stopping) and given.cause)
    end
  end
  for id, text in each('workers') do
    if given.reap and cjson.decode(text).expires < now then forget_worker(id) end
  end
  for field in each('rate') do
    if tonumber(string.match(field, '%d+')) < now - given.rate_seconds then call('HDEL', 'rate', field) end
  end
  if given.reap then forget_old_jobs() end
  return own
end

function steps.learn()
  local holder = call('GET', 'learner')
  if holder and holder ~= given.learner then return 0 end
  call('SET', 'learner', given.learner)
  return call('EXPIRE', 'learner', given.seconds)
end

function steps.leave()
  steps.release()
  forget_worker(given.worker)
end

function steps.discard()
  local discarded = 0
  for _, failure in ipairs(given.failures) do
    if call('HGET', 'failures', failure[1]) == failure[2] then
      call('HDEL', 'failures', failure[1])
      discarded = discarded + forget_failure(failure[1])
    end
  end
  return discarded
end

local format = count('meta', 'format')
if format > FORMAT then return 'format' end
return steps[ARGV[1]]()
