-- wrk's script. Its argument is a file of request templates, separated by NUL bytes, and then a
-- count. Each request is a random template, with `#N#` replaced by a number below the count:
-- a random one, or each in turn from the third argument on.
local templates, count, turn = {}, 1, nil

function init(arguments)
  local file = assert(io.open(arguments[1], 'rb'))
  for template in file:read('*a'):gmatch('[^%z]+') do
    local before, after = template:match('^(.*)#N#(.*)$')
    templates[#templates + 1] = { before or template, after }
  end
  file:close()
  count, turn = tonumber(arguments[2]), tonumber(arguments[3] or '')
end

function request()
  local template = templates[math.random(#templates)]
  if not template[2] then
    return template[1]
  end
  turn = turn and turn + 1
  return template[1] .. (turn and turn % count or math.random(count) - 1) .. template[2]
end

function done(summary, latency)
  local errors = summary.errors
  print(summary.requests, summary.duration, latency:percentile(99),
    errors.connect + errors.read + errors.write + errors.status + errors.timeout)
end
