local function count_primes(below)
  local is_prime, primes = {}, 0
  for i = 1, below do is_prime[i] = true end
  for i = 2, below - 1 do
    if is_prime[i] then
      primes = primes + 1
      for multiple = i * i, below - 1, i do is_prime[multiple] = false end
    end
  end
  return primes
end

local function median_by_insertion(length)
  local xs = {}
  for i = 0, length - 1 do xs[i + 1] = i * 7919 % 10007 end
  for i = 2, length do
    local x, j = xs[i], i
    while j > 1 and xs[j - 1] > x do
      xs[j] = xs[j - 1]
      j = j - 1
    end
    xs[j] = x
  end
  return xs[math.floor(length / 2) + 1]
end

local function count_paths(side)
  local grid = {}
  for row = 1, side do
    local cells = {}
    for column = 1, side do cells[column] = 1 end
    grid[row] = cells
  end
  for row = 2, side do
    for column = 2, side do
      grid[row][column] = (grid[row - 1][column] + grid[row][column - 1]) % 1000003
    end
  end
  return grid[side][side]
end

local function count_letters(labels)
  local kinds, letters = { "car", "truck", "bus", "bicycle" }, 0
  for i = 0, labels - 1 do
    local label = kinds[i % 4 + 1] .. " " .. i % 1000
    if label == "bus 2" then label = label .. " (express)" end
    letters = letters + #label
  end
  return letters
end

print(("primes=%d median=%d paths=%d letters=%d"):format(
  count_primes(2000000), median_by_insertion(4000), count_paths(1000), count_letters(1000000)))
