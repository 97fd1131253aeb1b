local AGENTS, STEPS, DT = 10000, 1000, 0.01
local abs = math.abs

local function limited(x, bound)
  if x > bound then return bound end
  if x < -bound then return -bound end
  return x
end

local Walker = {}
Walker.__index = Walker

function Walker:steer(h)
  self.v = self.v + limited(8 * (self.goal - self.x) - 4 * self.v, 6) * h
  self.x = self.x + self.v * h
end

function Walker:step(h)
  if self.resting then
    self.energy = self.energy + 0.5 * h
    if self.energy >= 1 then self.resting = false end
  else
    self:steer(h)
    self.energy = self.energy - abs(self.v) * 0.1 * h
    if abs(self.goal - self.x) < 0.1 then
      self.goal = -self.goal
      self.trips = self.trips + 1
    elseif self.energy < 0.2 then
      self.resting = true
      self.v = 0.0
    end
  end
end

local walkers = {}
for i = 0, AGENTS - 1 do
  local goal, energy = 0.5 + i * 7919 % 1000 * 0.003, 0.3 + i * 613 % 700 * 0.001
  walkers[i + 1] = setmetatable({ goal = goal, energy = energy, x = 0.0, v = 0.0, resting = false, trips = 0 }, Walker)
end
for _ = 1, STEPS do
  for k = 1, #walkers do walkers[k]:step(DT) end
end

local trips, x = 0, 0.0
for k = 1, #walkers do trips, x = trips + walkers[k].trips, x + walkers[k].x end
print(("trips=%d x=%.6f"):format(trips, x))
