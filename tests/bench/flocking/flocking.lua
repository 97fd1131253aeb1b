-- Neighbours are found through a grid of cells as wide as the radius, which is rebuilt at each step.
local BIRDS, STEPS, DT, RADIUS = 2000, 200, 0.1, 5.0
local floor, sqrt = math.floor, math.sqrt

local birds = {}
for i = 0, BIRDS - 1 do
  birds[i + 1] = {
    x = i * 7919 % 1009 * 0.1003, y = i * 613 % 997 * 0.1007,
    vx = (i % 7 - 3) * 0.25, vy = (i % 5 - 2) * 0.25, next_vx = 0.0, next_vy = 0.0,
  }
end

for _ = 1, STEPS do
  local cells = {}
  for k = 1, BIRDS do
    local bird = birds[k]
    local key = floor(bird.x / RADIUS) * 4096 + floor(bird.y / RADIUS)
    local cell = cells[key]
    if cell then cell[#cell + 1] = bird else cells[key] = { bird } end
  end
  for k = 1, BIRDS do
    local bird = birds[k]
    local x, y = bird.x, bird.y
    local column, row = floor(x / RADIUS), floor(y / RADIUS)
    local drift_x, drift_y, away_x, away_y, neighbours = 0.0, 0.0, 0.0, 0.0, 0
    for c = column - 1, column + 1 do
      for r = row - 1, row + 1 do
        local cell = cells[c * 4096 + r]
        for n = 1, cell and #cell or 0 do
          local other = cell[n]
          local dx, dy = x - other.x, y - other.y
          if dx * dx + dy * dy <= RADIUS * RADIUS then
            drift_x, drift_y = drift_x + other.vx, drift_y + other.vy
            away_x, away_y, neighbours = away_x + dx, away_y + dy, neighbours + 1
          end
        end
      end
    end
    bird.next_vx = bird.vx + ((drift_x / neighbours - bird.vx) * 0.5 + away_x * 0.02) * DT
    bird.next_vy = bird.vy + ((drift_y / neighbours - bird.vy) * 0.5 + away_y * 0.02) * DT
  end
  for k = 1, BIRDS do
    local bird = birds[k]
    bird.vx, bird.vy = bird.next_vx, bird.next_vy
    bird.x, bird.y = bird.x + bird.vx * DT, bird.y + bird.vy * DT
  end
end

local speed = 0.0
for k = 1, BIRDS do speed = speed + sqrt(birds[k].vx ^ 2 + birds[k].vy ^ 2) end
print(("speed=%.6f"):format(speed / BIRDS))
